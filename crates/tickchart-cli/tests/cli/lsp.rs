//! `tickchart lsp`.
