//! The `glesium` command.

fn main() {}
