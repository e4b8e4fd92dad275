//! The database's passwords, and how they are kept out of what jobs print.
//!
//! A command writes straight to its output file, so that it can outlive the runner. The file is
//! therefore its owner's alone, and is masked in place once the attempt is over.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
};

use memchr::memmem;
use slackline_pipeline::connection::has_password;

use super::{Address, Environment};

/// How much of a file is masked at a time, in bytes.
const CHUNK: usize = 1 << 20;

/// Texts that are neither shown nor kept. None is empty.
#[derive(Clone)]
pub(super) struct Secrets(Vec<Vec<u8>>);

impl Secrets {
    /// The passwords of some connection text and its address, and `PGPASSWORD`, which commands see.
    pub fn of(text: &str, address: Option<&Address>, environment: Environment) -> Self {
        let mut all: Vec<Vec<u8>> =
            address.into_iter().flat_map(Address::passwords).map(Vec::from).collect();
        let is_plain = all.iter().any(|it| memmem::find(text.as_bytes(), it).is_some());
        // Text that spells its password with escapes is a secret as a whole.
        if has_password(text) && !is_plain {
            all.push(text.trim().into());
        }
        all.extend(environment("PGPASSWORD").map(String::into_bytes));
        all.retain(|secret| !secret.is_empty());
        Self(all)
    }

    /// The text with stars in their place.
    pub fn mask(&self, text: String) -> String {
        let mut bytes = text.into_bytes();
        self.cover(&mut bytes, usize::MAX);
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// The same for a file, whose length stays, so that whoever still appends to it loses nothing.
    pub fn mask_file(&self, path: &Path) -> io::Result<()> {
        let Some(longest) = self.0.iter().map(Vec::len).max() else { return Ok(()) };
        let (mut file, mut chunk) = (File::options().read(true).write(true).open(path)?, vec![]);
        for start in (0..file.metadata()?.len()).step_by(CHUNK) {
            chunk.clear();
            file.seek(SeekFrom::Start(start))?;
            (&file).take((CHUNK + longest) as u64).read_to_end(&mut chunk)?;
            if self.cover(&mut chunk, CHUNK) {
                file.seek(SeekFrom::Start(start))?;
                file.write_all(&chunk)?;
            }
        }
        Ok(())
    }

    /// Overwrites those that begin before `end`, and returns whether there were any.
    fn cover(&self, bytes: &mut [u8], end: usize) -> bool {
        let mut found = Vec::new();
        for secret in &self.0 {
            let starts = memmem::find_iter(bytes, secret).take_while(|&start| start < end);
            found.extend(starts.map(|start| start..start + secret.len()));
        }
        found.iter().for_each(|range| bytes[range.clone()].fill(b'*'));
        !found.is_empty()
    }
}
