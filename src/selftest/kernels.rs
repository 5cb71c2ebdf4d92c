//! Checks of users' kernels.

pub(super) fn check(_suite: &mut super::Suite<'_>) {}
