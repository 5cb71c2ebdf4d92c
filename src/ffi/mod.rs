//! The C and Java faces.
