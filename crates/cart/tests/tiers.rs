//! The table of boards in the docs is made from the data.

use supercycle_cart::BOARDS;

#[test]
fn the_table_in_the_docs_is_the_data() {
    let rows = BOARDS.map(|board| format!("| {} | {} | {} |\n", board.name, board.tier, board.evidence));
    let table = format!("| Board | Tier | Evidence |\n|---|---|---|\n{}", rows.concat());
    let page = include_str!("../../../docs/boards.md").replace('\r', "");
    assert!(page.contains(&table), "docs/boards.md must hold this table:\n{table}");
}
