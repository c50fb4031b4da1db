//! Results for people: tables, CSV and HTML.

pub(crate) mod text;
