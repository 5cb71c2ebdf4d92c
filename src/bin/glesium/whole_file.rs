//! Files that appear whole or not at all.

use std::fs::{self, Permissions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{self, Path, PathBuf};

use tempfile::NamedTempFile;

use crate::failure::{Failure, Outcome};
use crate::interrupt::{self, Interruptible};

/// A place that was found to take a file. Nothing lies there before [`write`](Self::write), and that
/// clears up before an interrupt ends the command.
pub struct WholeFile {
    path: PathBuf,
    /// Those of the file being replaced.
    permissions: Option<Permissions>,
}

impl WholeFile {
    /// Call this before the work, so that none is wasted on a path that cannot be written.
    pub fn check(path: &Path) -> Outcome<Self> {
        Self::probe(path).map_err(|error| cannot_write(path, &error))
    }

    pub fn write(&self, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
        interrupt::after(|| self.replace(contents)).map_err(|error| cannot_write(&self.path, &error))
    }

    fn probe(path: &Path) -> io::Result<Self> {
        if path.to_string_lossy().ends_with(path::is_separator) {
            return Err(io::Error::other("it names a folder"));
        }
        let file = match fs::metadata(path) {
            Ok(old) if old.is_dir() => return Err(io::Error::other("it is a folder")),
            Ok(old) if !old.is_file() => return Err(io::Error::other("it is not a regular file")),
            Ok(old) if old.permissions().readonly() => {
                return Err(io::Error::other("it is read-only"));
            }
            // A link stays a link: its target is what gets replaced.
            Ok(old) => Self { path: fs::canonicalize(path)?, permissions: Some(old.permissions()) },
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Self { path: path::absolute(path)?, permissions: None }
            }
            Err(error) => return Err(error),
        };
        file.create_draft()?;
        Ok(file)
    }

    /// A temporary file beside the target, since a rename cannot cross file systems.
    fn create_draft(&self) -> io::Result<NamedTempFile> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(".glesium-");
        // Temporary files are private by default; a result should follow the umask.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let folder = self.path.parent().unwrap_or(&self.path);
        // The error's own text would name the draft, which the user has never heard of.
        builder.tempfile_in(folder).map_err(|error| match error.kind() {
            ErrorKind::NotFound => io::Error::other("its folder does not exist"),
            kind => kind.into(),
        })
    }

    fn replace(&self, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let draft = self.create_draft()?;
        if let Some(permissions) = &self.permissions {
            draft.as_file().set_permissions(permissions.clone())?;
        }
        let mut writer = BufWriter::new(Interruptible(draft.as_file()));
        contents(&mut writer)?;
        writer.into_inner().map_err(io::IntoInnerError::into_error)?.0.sync_all()?;
        draft.persist(&self.path)?;
        Ok(())
    }
}

pub fn create_folder(path: &Path) -> Outcome {
    fs::create_dir_all(path).map_err(|error| Failure::in_file(path, format_args!("cannot create the folder: {error}")))
}

fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    Failure::Other(format!("cannot write {}: {error}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("c.csv");
        fs::write(&path, "old").unwrap();
        let outcome = WholeFile::check(&path).unwrap().write(|out| {
            out.write_all(&[b'1'; 100_000])?;
            Err(ErrorKind::StorageFull.into())
        });
        assert!(outcome.is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
