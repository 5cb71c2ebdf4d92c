//! One shape for everything that a device reports, so that a new field changes no struct.

use serde::Serialize;
use serde_json::Value;

use super::failure::{Failure, Outcome, Status};

pub struct Report {
    pub text: String,
    pub json: String,
    /// Every value that is not null, by its path: `precision.mantissa_bits`, `adapters.0.name`.
    pub fields: Vec<(String, String)>,
}

impl Report {
    pub fn new(text: impl ToString, value: &Value) -> Report {
        let mut fields = Vec::new();
        flatten(String::new(), value, &mut fields);
        Report { text: text.to_string(), json: value.to_string(), fields }
    }

    /// A report whose text is one line for each field.
    pub fn listing(value: &Value) -> Report {
        let mut report = Report::new("", value);
        let lines: Vec<_> = (report.fields.iter()).map(|(path, value)| format!("{path}: {value}")).collect();
        report.text = lines.join("\n");
        report
    }
}

pub fn to_json(value: &impl Serialize) -> Outcome<Value> {
    serde_json::to_value(value)
        .map_err(|cause| Failure::new(Status::Internal, format!("cannot write a report: {cause}")))
}

fn flatten(path: String, value: &Value, fields: &mut Vec<(String, String)>) {
    let dot = if path.is_empty() { "" } else { "." };
    match value {
        Value::Null => {}
        Value::Bool(_) | Value::Number(_) => fields.push((path, value.to_string())),
        Value::String(text) => fields.push((path, text.clone())),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                flatten(format!("{path}{dot}{index}"), item, fields);
            }
        }
        Value::Object(members) => {
            for (name, member) in members {
                flatten(format!("{path}{dot}{name}"), member, fields);
            }
        }
    }
}
