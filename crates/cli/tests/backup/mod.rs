//! `backup`, `restore` and `move`, as an operator types them.

mod files;
mod moving;
