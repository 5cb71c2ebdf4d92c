//! The variants that timing chose for a device.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use super::DeviceInfo;
use crate::Result;
use crate::caps::{Class, Variant};

pub(crate) type Choices = BTreeMap<Class, Variant>;

#[derive(Debug, Default)]
pub(crate) struct Tuning {
    choices: RefCell<Choices>,
    path: Option<PathBuf>,
}

impl Tuning {
    pub fn get(&self, class: Class) -> Option<Variant> {
        self.choices.borrow().get(&class).copied()
    }

    pub fn set(&self, class: Class, variant: Variant) {
        self.choices.borrow_mut().insert(class, variant);
    }
}

#[cfg(feature = "tuning-cache")]
impl Tuning {
    pub(super) fn load(info: &DeviceInfo, path: Option<PathBuf>) -> Self {
        let path = path.or_else(super::tuning_cache::default_path);
        let choices = path.as_deref().map(|path| super::tuning_cache::load(path, info));
        Self { choices: RefCell::new(choices.unwrap_or_default()), path }
    }

    /// Returns the file that was written, if the device has one.
    pub fn save(&self, info: &DeviceInfo) -> Result<Option<PathBuf>> {
        if let Some(path) = &self.path {
            super::tuning_cache::save(path, info, &self.choices.borrow())?;
        }
        Ok(self.path.clone())
    }
}

#[cfg(not(feature = "tuning-cache"))]
impl Tuning {
    pub(super) fn load(_info: &DeviceInfo, path: Option<PathBuf>) -> Self {
        Self { choices: RefCell::default(), path }
    }

    /// Without the feature no path can be set, so this is always `None`.
    pub fn save(&self, _info: &DeviceInfo) -> Result<Option<PathBuf>> {
        Ok(self.path.clone())
    }
}
