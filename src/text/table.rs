//! Plain-text tables.

/// A wider cell overflows its column, so that one long name does not pad every row.
const WIDEST_COLUMN: usize = 120;

/// The rows with their cells lined up, each line indented by two spaces. A row's last cell never widens a column.
pub fn align_columns(rows: &[Vec<String>]) -> String {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(&row[..row.len().saturating_sub(1)]) {
            *width = cell.chars().count().clamp(*width, WIDEST_COLUMN);
        }
    }
    let line = |row: &Vec<String>| {
        let cells: String = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}   ")).collect();
        format!("  {}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}
