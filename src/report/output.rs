//! Writes a set of files whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::RwLock;

use tempfile::TempPath;

use crate::formats::InputError;

/// Held for reading while temporary files have names.
static COMMITS: RwLock<()> = RwLock::new(());

fn at(path: &Path) -> impl FnOnce(io::Error) -> InputError {
    let remedy = "choose another place, or make this one writable";
    move |cause| InputError::new(path.display().to_string(), format_args!("cannot be written: {cause}"), remedy)
}

/// Files that have no name until all are complete, so that nothing is left of them however the process
/// ends. Dropped before [`commit`](Self::commit), it leaves earlier files of those names as they were.
pub(crate) struct OutputDir {
    directory: PathBuf,
    staged: Vec<(File, PathBuf)>,
}

impl OutputDir {
    /// Makes the directory and tries it, so that a long run does not end in a refusal.
    pub(crate) fn create(directory: &Path) -> Result<Self, InputError> {
        fs::create_dir_all(directory).and_then(|()| tempfile::tempfile_in(directory)).map_err(at(directory))?;
        Ok(Self { directory: directory.to_owned(), staged: Vec::new() })
    }

    pub(crate) fn stage(
        &mut self,
        name: impl AsRef<Path>,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), InputError> {
        let path = self.directory.join(name);
        // A device, such as /dev/null, is written to and never replaced. A directory fails here, before any rename.
        let is_special = fs::metadata(&path).is_ok_and(|found| !found.is_file());
        let attempt = || {
            let file = if is_special { File::create(&path) } else { tempfile::tempfile_in(&self.directory) };
            let mut out = BufWriter::new(file?);
            write(&mut out)?;
            Ok(out.into_inner()?)
        };
        let file = attempt().map_err(at(&path))?;
        self.staged.extend((!is_special).then_some((file, path)));
        Ok(())
    }

    pub(crate) fn commit(self) -> Result<(), InputError> {
        // Runs that share a folder take turns, so it ends with the whole set of the last. Only Unix opens a folder.
        let takes_turns = cfg!(unix) && self.staged.len() > 1;
        let _turn = takes_turns.then(|| locked(&self.directory)).transpose().map_err(at(&self.directory))?;
        let _commit = COMMITS.read();
        let mut copies = Vec::new();
        for (content, path) in self.staged {
            copies.push(copy_beside(content, &path).map_err(at(&path))?);
        }
        copies.into_iter().try_for_each(|(copy, path)| copy.persist(&path).map_err(|failed| at(&path)(failed.error)))
    }
}

/// Waits for the commits that are under way, and lets no other begin before `end` returns.
#[cfg(unix)]
pub(crate) fn between_commits<T>(end: impl FnOnce() -> T) -> T {
    let _all = COMMITS.write();
    end()
}

fn locked(directory: &Path) -> io::Result<File> {
    let handle = File::open(directory)?;
    handle.lock()?;
    Ok(handle)
}

/// A copy that is ready to replace the file that `path` leads to, with that file's mode, and where that file is.
fn copy_beside(mut content: File, path: &Path) -> io::Result<(TempPath, PathBuf)> {
    let earlier = match fs::metadata(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
        found => Some(found?),
    };
    // A loop of links has failed above.
    let mut path = path.to_owned();
    while let Ok(target) = fs::read_link(&path) {
        path = path.with_file_name(target);
    }
    let mut copy = tempfile::Builder::new()
        .prefix(".yarn-fair-")
        .make_in(path.with_file_name("."), |name| File::create_new(name))?;
    if let Some(earlier) = earlier {
        copy.as_file().set_permissions(earlier.permissions())?;
    }
    content.rewind()?;
    io::copy(&mut content, copy.as_file_mut())?;
    copy.as_file().sync_all()?;
    Ok((copy.into_temp_path(), path))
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
        assert!(failed.unwrap_err().file.ends_with("b"));
        drop(output);
        assert_eq!(fs::read_to_string(directory.path().join("a")).unwrap(), "old");
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
    }
}
