//! The crate's source as tokens, so that comments and strings count for nothing.

use std::{fs, path::Path};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// A path from the crate's root: `["web", "form", "Form"]`.
pub type ItemPath = Vec<String>;

pub struct SourceFile {
    pub name: String,
    pub module: ItemPath,
    /// Every path that it spells, with groups in braces written out. A lone word is a path of one step.
    pub paths: Vec<ItemPath>,
}

impl SourceFile {
    pub fn parse(name: &str, text: &str) -> Self {
        let steps = name.trim_start_matches("src/").trim_end_matches(".rs").split('/');
        let module = steps.filter(|step| !["mod", "lib", "main"].contains(step)).map(String::from).collect();
        // Unit tests may use anything.
        let code = text.split("#[cfg(test)]").next().unwrap();
        let mut paths = Vec::new();
        collect(code.parse().unwrap(), &[], &mut paths);
        Self { name: name.into(), module, paths }
    }

    /// The paths that lead into this crate, from its root.
    pub fn uses(&self) -> impl Iterator<Item = ItemPath> {
        self.paths.iter().filter(|path| path.len() > 1).filter_map(|path| {
            let ups = path.iter().take_while(|step| *step == "super").count();
            let (start, rest) = match path[0].as_str() {
                "crate" => (&[][..], &path[1..]),
                "self" => (&self.module[..], &path[1..]),
                "super" => (&self.module[..self.module.len() - ups], &path[ups..]),
                _ => return None,
            };
            Some([start, rest].concat())
        })
    }

    pub fn spells(&self, steps: &str) -> bool {
        let steps: Vec<_> = steps.split("::").collect();
        self.paths.iter().any(|path| path.windows(steps.len()).any(|window| window == steps))
    }
}

fn collect(tokens: TokenStream, prefix: &[String], paths: &mut Vec<ItemPath>) {
    let mut path = prefix.to_vec();
    let mut colons = 0;
    let end = |path: &mut ItemPath, paths: &mut Vec<ItemPath>| {
        if path.len() > prefix.len() {
            paths.push(std::mem::replace(path, prefix.to_vec()));
        }
    };
    for token in tokens {
        let continues = colons == 2;
        colons = if matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ':') { colons + 1 } else { 0 };
        match token {
            TokenTree::Ident(word) => {
                if !continues {
                    end(&mut path, paths);
                }
                path.push(word.to_string());
            }
            TokenTree::Group(group) if continues && group.delimiter() == Delimiter::Brace => {
                collect(group.stream(), &std::mem::replace(&mut path, prefix.to_vec()), paths);
            }
            TokenTree::Group(group) => collect(group.stream(), &[], paths),
            TokenTree::Punct(_) | TokenTree::Literal(_) => {}
        }
    }
    end(&mut path, paths);
}

/// Every file at or below this path, but for unit tests.
pub fn read(path: &Path) -> Vec<SourceFile> {
    match fs::read_dir(path) {
        _ if path.file_stem().is_some_and(|name| name == "tests") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| read(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_none_or(|ending| ending != "rs") => Vec::new(),
        Err(_) => vec![SourceFile::parse(path.to_str().unwrap(), &fs::read_to_string(path).unwrap())],
    }
}
