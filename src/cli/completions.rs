use std::io::{self, Write};

use clap_complete::Shell;

use super::Exit;

/// Print the completions for a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(rentgate completions bash)     # in ~/.bashrc
  source <(rentgate completions zsh)      # in ~/.zshrc, after compinit
  rentgate completions fish | source      # in ~/.config/fish/config.fish")]
pub struct Args {
    /// The shell to complete in
    shell: Shell,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    // Not straight to standard output, where the generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::grammar(), "rentgate", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Exit::Yes)
}
