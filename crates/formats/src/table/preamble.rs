//! Finding the line of headings among the titles and comments at the top of a table.

use super::cells::{Cell, Line, Separator};
use super::columns::Columns;
use super::headings::{Field, Role};
use super::numbers::is_number;

/// The heading is looked for in this many bytes.
const REACH: usize = 1 << 18;

/// The search ends after this many lines that are not comments.
const MOST_TITLES: usize = 100;

/// One way to read a line as headings.
pub struct Heading<'a> {
    pub line: Line<'a>,
    pub separator: Separator,
    pub columns: Columns<'a>,
    /// The line below it.
    pub next: Option<Line<'a>>,
}

impl<'a> Heading<'a> {
    fn read(line: Line<'a>, separator: Separator) -> Option<Self> {
        let (mut cells, next) = words(line, separator, true)?;
        // `# columns: m x y`
        if let Some(first) = cells.first_mut().filter(|_| line.is_comment)
            && let Some((_, heading)) = first.text.split_once(':')
        {
            first.text = heading.trim_start();
            if first.text.is_empty() {
                cells.remove(0);
            }
        }
        let numbers = cells.iter().filter(|cell| is_number(cell.text)).count();
        if cells.len() < 2 || 2 * numbers >= cells.len() {
            return None;
        }
        let heading = Self { line, separator, columns: Columns::new(cells.iter().map(|cell| cell.text)), next };
        let has_position = heading.columns.has(Field::X) && heading.columns.has(Field::Y);
        (has_position || heading.is_convincing()).then_some(heading)
    }

    /// Whether it is more than a sentence that happens to mention a mass or an x.
    fn is_convincing(&self) -> bool {
        let headed = self.columns.0.iter().filter(|column| column.role != Role::Blank).count();
        let share = if self.separator.mark().is_some() && !self.line.is_comment { 4 } else { 2 };
        let near_misses = self.columns.0.iter().filter(|column| matches!(column.role, Role::Unknown(Some(_)))).count();
        self.columns.recognised() + near_misses >= headed.div_ceil(share).max(2)
    }

    /// A line of the table itself beats a comment, and then the one that says more wins.
    fn rank(&self) -> (bool, usize) {
        let is_plain = !self.line.is_comment && self.columns.has(Field::X) && self.is_convincing();
        (is_plain, self.columns.recognised())
    }
}

/// The readings of the line that is most like a heading, at or below `first`. They are all equally good.
pub fn find_heading<'a>(first: Line<'a>, separators: &[Separator]) -> Vec<Heading<'a>> {
    let (mut best, mut titles, mut is_below_rows) = (Vec::<Heading>::new(), 0, false);
    for line in first.onward().take_while(|line| line.start + line.text().len() < REACH) {
        titles += usize::from(!line.is_comment);
        let is_row = is_row(line);
        is_below_rows |= is_row;
        if titles > MOST_TITLES || is_row && best.iter().any(|heading| heading.columns.has(Field::X)) {
            break;
        }
        // A heading may follow a line of settings or be sorted among its rows, but a comment down there is only that.
        if is_below_rows && line.is_comment {
            continue;
        }
        let possible = separators.iter().filter(|it| it.mark().is_none_or(|mark| may_hold(line, mark)));
        for heading in possible.filter_map(|&separator| Heading::read(line, separator)) {
            best.retain(|rival| (rival.rank(), rival.line.start) >= (heading.rank(), line.start));
            if best.first().is_none_or(|rival| rival.rank() == heading.rank()) {
                best.push(heading);
            }
        }
    }
    best
}

/// Whether `line` is mostly numbers, and more of them than a count line has.
fn is_row(line: Line) -> bool {
    let words = line.text().split([',', ';', '\t', '|', ' ', '"']).filter(|word| !word.is_empty());
    let (numbers, count) =
        words.fold((0, 0), |(numbers, count), word| (numbers + usize::from(is_number(word)), count + 1));
    !line.is_comment && numbers > 2 && 2 * numbers > count
}

/// Whether the row that starts on `line` may hold `mark`; a quoted cell can carry it on to the next line.
fn may_hold(line: Line, mark: u8) -> bool {
    line.text().bytes().any(|byte| byte == mark || byte == b'"')
}

/// The cells of a line of headings or units, and the line below. Between spaces a bracket is kept whole, and if
/// `attach` is set it stays with the word before it: `vx [km s^-1]`.
pub fn words<'a>(line: Line<'a>, separator: Separator, attach: bool) -> Option<(Vec<Cell<'a>>, Option<Line<'a>>)> {
    let mut cells = Vec::new();
    let next = line.split(separator, 1, &mut cells).ok()?;
    if separator.mark().is_none() {
        let mut index = 1;
        while index < cells.len() {
            let count = |brackets: [char; 2]| cells[index - 1].text.matches(brackets).count();
            let is_open = count(['[', '(']) > count([']', ')']);
            if !cells[index].is_quoted && (is_open || attach && cells[index].text.starts_with(['[', '('])) {
                line.source.join(&mut cells, index - 1, index);
            } else {
                index += 1;
            }
        }
    }
    Some((cells, next))
}
