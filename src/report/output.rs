//! Writes a set of files whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A file or directory that could not be written.
#[derive(Debug, thiserror::Error)]
#[error("{}: cannot be written: {cause}; choose another place, or make this one writable", path.display())]
pub(crate) struct OutputError {
    path: PathBuf,
    cause: io::Error,
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> OutputError {
    move |cause| OutputError { path: path.to_owned(), cause }
}

/// Files that are written under temporary names, and take their own only when all are complete.
/// Dropped before [`commit`](Self::commit), it leaves earlier files of those names as they were.
pub(crate) struct OutputDir {
    directory: PathBuf,
    staged: Vec<(NamedTempFile, PathBuf)>,
}

impl OutputDir {
    /// Makes the directory and tries it, so that a long run does not end in a refusal.
    pub(crate) fn create(directory: &Path) -> Result<Self, OutputError> {
        fs::create_dir_all(directory).and_then(|()| temporary_in(directory)).map_err(at(directory))?;
        Ok(Self { directory: directory.to_owned(), staged: Vec::new() })
    }

    pub(crate) fn stage(
        &mut self,
        name: impl AsRef<Path>,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), OutputError> {
        let path = self.directory.join(name);
        let attempt = || {
            // A rename onto a directory would fail after other files had been replaced.
            if path.is_dir() {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            let mut out = BufWriter::new(temporary_in(&self.directory)?);
            write(&mut out)?;
            let file = out.into_inner()?;
            file.as_file().sync_all()?;
            Ok(file)
        };
        let file = attempt().map_err(at(&path))?;
        self.staged.push((file, path));
        Ok(())
    }

    pub(crate) fn commit(self) -> Result<(), OutputError> {
        self.staged
            .into_iter()
            .try_for_each(|(file, path)| file.persist(&path).map(drop).map_err(io::Error::from).map_err(at(&path)))
    }
}

fn temporary_in(directory: &Path) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    // The default is for the owner alone, and results should be as open as the umask allows.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder.prefix(".yarn-fair-").tempfile_in(directory)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_earlier_files_and_nothing_else() {
        let directory = tempfile::tempdir().unwrap();
        fs::write(directory.path().join("a"), "old").unwrap();
        let mut output = OutputDir::create(directory.path()).unwrap();
        output.stage("a", |out| out.write_all(b"new")).unwrap();
        let failed = output.stage("b", |out| out.write_all(b"half").and(Err(io::ErrorKind::StorageFull.into())));
        assert!(failed.unwrap_err().path.ends_with("b"));
        drop(output);
        assert_eq!(fs::read_to_string(directory.path().join("a")).unwrap(), "old");
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
    }
}
