//! Where the server's tokens come from.

use std::env::{self, VarError};
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use mannerly_rules::text;
use mannerly_web::api::Token;
use tempfile::NamedTempFile;

pub(super) const OPERATOR: TokenSource = TokenSource { variable: "MANNERLY_TOKEN", file: "api-token" };
pub(super) const APP: TokenSource = TokenSource { variable: "MANNERLY_APP_TOKEN", file: "app-token" };

pub(super) struct TokenSource {
    variable: &'static str,
    file: &'static str,
}

impl TokenSource {
    /// The token, and words that tell the operator where to get it.
    pub(super) fn find(self, data_folder: Option<&Path>) -> Result<(Token, String)> {
        let Self { variable, file } = self;
        match (env::var(variable), data_folder) {
            (Ok(given), _) => Ok((given.parse().context(variable)?, format!("in ${variable}"))),
            (Err(VarError::NotUnicode(_)), _) => bail!("{variable} is not valid text"),
            (Err(VarError::NotPresent), Some(folder)) => {
                let path = folder.join(file);
                let token =
                    read_or_make(folder, &path).with_context(|| format!("cannot use {}", path.display()))?;
                Ok((token, format!("in {}", path.display())))
            }
            (Err(VarError::NotPresent), None) => {
                let token = Token::random()?;
                let whereabouts =
                    format!("{}, for this process; ${variable} sets a lasting one", token.reveal());
                Ok((token, whereabouts))
            }
        }
    }
}

fn read_or_make(folder: &Path, path: &Path) -> Result<Token> {
    if !path.exists() {
        // Such a file is readable by its owner alone, and appears under its name whole or not at all.
        let mut file = NamedTempFile::new_in(folder)?;
        writeln!(file, "{}", Token::random()?.reveal())?;
        file.as_file().sync_all()?;
        if let Err(failure) = file.persist_noclobber(path)
            && failure.error.kind() != ErrorKind::AlreadyExists
        {
            return Err(failure.error.into());
        }
    }
    Ok(text::decode(&std::fs::read(path)?, || encoding_rs::UTF_8).parse()?)
}
