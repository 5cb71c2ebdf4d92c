//! Reductions, scans, searches and sorting.
//!
//! Five kinds of pass make up every stream operation: combining a group of neighbours (`tree`), binary search
//! (`search`), fetching by index (`gather`), exchanging pairs (`sort`), and the remap.

pub(crate) mod combine;
mod cpu;
pub(crate) mod gather;
mod index;
mod ranks;
pub(crate) mod search;
pub(crate) mod sort;
pub(crate) mod sums;
pub(crate) mod table;
pub(crate) mod term;
mod tree;
