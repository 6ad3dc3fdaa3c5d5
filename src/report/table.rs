//! Plain-text tables.

/// The rows with their cells lined up, each line indented by two spaces. A row's last cell never widens a column.
pub fn align_columns(rows: &[Vec<String>]) -> String {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(&row[..row.len().saturating_sub(1)]) {
            *width = cell.chars().count().max(*width);
        }
    }
    let line = |row: &Vec<String>| {
        let cells: String = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}   ")).collect();
        format!("  {}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}
