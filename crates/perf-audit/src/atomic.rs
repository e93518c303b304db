//! Files that are written whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// Replaces the file at `path` with `contents`. See [`Draft`].
pub fn write(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> io::Result<()> {
    write_with(path, |file| file.write_all(contents.as_ref()))
}

/// Replaces the file at `path` with what `fill` writes. See [`Draft`].
pub fn write_with<T, E: From<io::Error>>(
    path: impl AsRef<Path>,
    fill: impl FnOnce(&mut dyn Write) -> Result<T, E>,
) -> Result<T, E> {
    let (draft, value) = Draft::write(path, fill)?;
    draft.commit()?;
    Ok(value)
}

/// A file's new contents, which are on disk but have not yet taken its place.
///
/// Until the commit, an error, a full disk or a kill leaves the earlier file as it was. On Linux a
/// draft has no name until then, so not even a kill leaves it behind. A replaced file keeps its
/// permissions, a read-only one is refused, a symbolic link is followed, and a device or pipe is
/// written at once.
///
/// Errors do not name the path: the caller adds it.
#[derive(Debug)]
#[must_use = "a draft that is dropped is discarded"]
pub struct Draft(Option<AtomicWriteFile>);

impl Draft {
    /// Drafts what `fill` writes, for the file at `path`.
    pub fn write<T, E: From<io::Error>>(
        path: impl AsRef<Path>,
        fill: impl FnOnce(&mut dyn Write) -> Result<T, E>,
    ) -> Result<(Self, T), E> {
        let path = path.as_ref();
        if is_stream(path) {
            return Ok((Self(None), fill_buffered(&File::create(path)?, fill)?));
        }
        let draft = open(path)?;
        let value = fill_buffered(draft.as_file(), fill)?;
        // Some file systems tell of a full disk only now.
        draft.sync_all()?;
        Ok((Self(Some(draft)), value))
    }

    /// Puts the draft in the file's place.
    pub fn commit(self) -> io::Result<()> {
        self.0.map_or(Ok(()), AtomicWriteFile::commit)
    }
}

/// The one name of the file that a write to `path` would replace or make. It changes nothing, and
/// fails if no draft could be started, so that a caller can find out before a long job.
pub fn destination(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let path = path.as_ref();
    if is_stream(path) {
        return Ok(path.to_owned());
    }
    open(path)?.discard()?;
    resolve(path)
}

fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| !file.is_file() && !file.is_dir())
}

fn open(path: &Path) -> io::Result<AtomicWriteFile> {
    let path = resolve(path)?;
    if fs::metadata(&path).is_ok_and(|file| file.permissions().readonly()) {
        let kind = io::ErrorKind::PermissionDenied;
        return Err(io::Error::new(kind, "it is read-only"));
    }
    AtomicWriteFile::open(path)
}

/// Follows links, also to a file that does not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let names_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    let (Some(folder), Some(name), false) = (path.parent(), path.file_name(), names_folder) else {
        let kind = io::ErrorKind::IsADirectory;
        return Err(io::Error::new(kind, "it is a folder; name a file"));
    };
    match (path.canonicalize(), path.read_link()) {
        (Err(absent), Ok(target)) if absent.kind() == io::ErrorKind::NotFound => {
            resolve(&folder.join(target))
        }
        (Err(absent), _) if absent.kind() == io::ErrorKind::NotFound => {
            let missing = format!("the folder {} does not exist", folder.display());
            let folder = folder.canonicalize();
            Ok(folder
                .map_err(|_| io::Error::new(absent.kind(), missing))?
                .join(name))
        }
        (found, _) => found,
    }
}

fn fill_buffered<T, E: From<io::Error>>(
    file: &File,
    fill: impl FnOnce(&mut dyn Write) -> Result<T, E>,
) -> Result<T, E> {
    let mut writer = BufWriter::with_capacity(1 << 16, file);
    let value = fill(&mut writer)?;
    writer.flush()?;
    Ok(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_earlier_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("state.json");
        write(&path, "first").unwrap();
        let failed: io::Result<()> = write_with(&path, |file| {
            file.write_all(&[b'x'; 100_000])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert_eq!(failed.unwrap_err().kind(), io::ErrorKind::StorageFull);
        assert_eq!(fs::read_to_string(&path).unwrap(), "first");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn links_and_permissions_survive() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (path, link) = (folder.path().join("report"), folder.path().join("latest"));
        write(&path, "first").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&path, &link).unwrap();
        write(&link, "second").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "second");
        assert_eq!(
            fs::metadata(&path).unwrap().permissions().mode() & 0o777,
            0o640
        );
    }

    #[cfg(unix)]
    #[test]
    fn a_link_may_lead_to_a_new_file_but_not_to_itself() {
        use std::os::unix::fs::symlink;
        let folder = tempfile::tempdir().unwrap();
        let inside = |name: &str| folder.path().join(name);
        symlink("report", inside("latest")).unwrap();
        write(inside("latest"), "first").unwrap();
        assert_eq!(fs::read_to_string(inside("report")).unwrap(), "first");
        symlink("loop", inside("loop")).unwrap();
        assert!(write(inside("loop"), "first").is_err());
    }

    #[test]
    fn a_read_only_file_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model.json");
        write(&path, "first").unwrap();
        let mut permissions = fs::metadata(&path).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions).unwrap();
        let refusal = write(&path, "second").unwrap_err();
        assert_eq!(refusal.kind(), io::ErrorKind::PermissionDenied);
        assert_eq!(fs::read_to_string(&path).unwrap(), "first");
    }
}
