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

    /// Returns the file that was written, if the device has one. Without the feature none can be set.
    pub fn save(&self, _info: &DeviceInfo) -> Result<Option<PathBuf>> {
        #[cfg(feature = "tuning-cache")]
        self.path.iter().try_for_each(|path| super::tuning_cache::save(path, _info, &self.choices.borrow()))?;
        Ok(self.path.clone())
    }

    pub(super) fn load(_info: &DeviceInfo, path: Option<PathBuf>) -> Self {
        #[cfg(feature = "tuning-cache")]
        if let Some(path) = path.clone().or_else(super::tuning_cache::default_path) {
            return Self { choices: RefCell::new(super::tuning_cache::load(&path, _info)), path: Some(path) };
        }
        Self { choices: RefCell::default(), path }
    }
}
