//! The frame of every report: its styles, its one script, and a policy that allows nothing else.

use std::io::{self, Write};

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    title: &'a str,
    style: &'static str,
    body: String,
    script: String,
    script_hash: String,
}

/// Writes a whole page around `body`. `script` follows that of every page, and no other can run.
pub(crate) fn write(out: &mut dyn Write, title: &str, body: &impl Template, script: &str) -> io::Result<()> {
    let script = [include_str!("templates/page.js"), script].concat();
    // A browser hashes the script after it has made the line ends alike.
    let script_hash = BASE64_STANDARD.encode(Sha256::digest(script.replace("\r\n", "\n")));
    let (style, body) = (include_str!("templates/page.css"), body.render().map_err(io::Error::other)?);
    Page { title, style, body, script, script_hash }.write_into(out)
}
