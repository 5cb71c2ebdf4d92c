//! Reports, whose strings live as long as their handle.

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char};
use std::sync::Arc;

use super::arguments::{c_string, close, returning, text};
use super::types::Report;
use crate::ffi::bridge::failure::{Failure, Outcome, Status};
use crate::ffi::bridge::handles::{self, Object};
use crate::ffi::bridge::report::Report as Contents;

struct Published {
    text: CString,
    json: CString,
    fields: HashMap<String, CString>,
}

impl Object for Published {
    const KIND: &str = "report";
}

impl Published {
    fn field(&self, path: &str) -> Outcome<&CStr> {
        let missing = || Failure::invalid(format!("the report has no value at {path:?}: see its JSON"));
        Ok(self.fields.get(path).ok_or_else(missing)?)
    }
}

/// The body of a function that makes a report.
pub unsafe fn publish(out: *mut Report, body: impl FnOnce() -> Outcome<Contents>) -> Status {
    let insert = || {
        let contents = body()?;
        let fields = contents.fields.into_iter();
        let published = Published {
            text: c_string(&contents.text),
            json: c_string(&contents.json),
            fields: fields.map(|(path, value)| (path, c_string(&value))).collect(),
        };
        handles::insert(Arc::new(published), None).map(|id| Report { id })
    };
    // SAFETY: the caller's contract is the same.
    unsafe { returning(out, insert) }
}

/// Gives the report for a person to read, valid until the report is closed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_report_text(report: Report, out: *mut *const c_char) -> Status {
    // SAFETY: the header's contract.
    unsafe { returning(out, || Ok(handles::get::<Published>(report.id)?.text.as_ptr())) }
}

/// Gives the report as JSON, valid until the report is closed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_report_json(report: Report, out: *mut *const c_char) -> Status {
    // SAFETY: the header's contract.
    unsafe { returning(out, || Ok(handles::get::<Published>(report.id)?.json.as_ptr())) }
}

/// Gives the value at a path into the JSON, such as `adapters.0.name`, as text that is valid until
/// the report is closed. A null value is an error, like a missing one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_report_field(report: Report, path: *const c_char, out: *mut *const c_char) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        returning(out, || {
            let report = handles::get::<Published>(report.id)?;
            Ok(report.field(text(path, "the path")?)?.as_ptr())
        })
    }
}

/// Gives a field as a number, whatever the locale. True is 1 and false is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glesium_report_number(report: Report, path: *const c_char, out: *mut f64) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        returning(out, || {
            let (report, path) = (handles::get::<Published>(report.id)?, text(path, "the path")?);
            match report.field(path)?.to_string_lossy().as_ref() {
                "true" => Ok(1.0),
                "false" => Ok(0.0),
                value => {
                    value.parse().map_err(|_| Failure::new(Status::TypeMismatch, format!("{path} is not a number")))
                }
            }
        })
    }
}

/// Frees a report and its strings.
#[unsafe(no_mangle)]
pub extern "C" fn glesium_report_close(report: Report) -> Status {
    close::<Published>(report.id)
}
