//! How a table is laid out: its separator, its columns and the line on which its rows begin.

use std::iter;

use super::cells::{Cell, Line, Separator, Source, after_comment_mark, clipped};
use super::columns::{Columns, NAME_THE_COLUMNS};
use super::headings::{Column, Field, Role, any_unit};
use super::numbers::is_number;
use super::preamble::{Heading, find_heading, words};
use crate::{InputError, Place};

/// How many rows are looked at to choose a separator and to see what the columns hold.
const SAMPLE: usize = 32;
const SAMPLE_BYTES: usize = 1 << 18;

/// How many lines that hold a number or two are taken for titles.
const MOST_DOUBTFUL_TITLES: usize = 5;

/// What must be known of a table before its rows can be read.
#[derive(Clone)]
pub struct Layout<'a> {
    pub source: Source<'a>,
    pub separator: Separator,
    pub columns: Columns<'a>,
    /// How many cells a row needs.
    width: usize,
    pub first_row: Option<Line<'a>>,
    /// The number of bodies that a line above them states, with its cell.
    pub count: Option<(usize, &'a str)>,
    pub notes: Vec<String>,
}

impl<'a> Layout<'a> {
    /// Works out the layout of `source`. The headings `given` replace its own.
    pub fn find(source: Source<'a>, given: Option<&'a [String]>) -> Result<Self, InputError> {
        let top = source.first_line().ok_or_else(|| no_bodies(source))?;
        let (top, separators) = match declared_separator(top) {
            Some(separator) => (top.following().ok_or_else(|| no_bodies(source))?, vec![separator]),
            None => (top, Separator::USUAL.to_vec()),
        };
        let headings = find_heading(top, &separators);
        let mut layout = match given {
            Some(given) => Self::with_given(given, top, headings.first(), &separators)?,
            None => Self::with_heading(top, &headings, &separators)?,
        };
        if let Some(heading) = headings.first() {
            layout.check_above(top, heading.line)?;
            layout.read_unit_row(heading, given.is_some())?;
        }
        layout.skip_preamble(given.is_some());
        Ok(layout)
    }

    fn new(source: Source<'a>, separator: Separator, columns: Columns<'a>, first_row: Option<Line<'a>>) -> Self {
        Self { source, separator, width: columns.least_width(), columns, first_row, count: None, notes: Vec::new() }
    }

    fn with_heading(top: Line<'a>, headings: &[Heading<'a>], separators: &[Separator]) -> Result<Self, InputError> {
        let source = top.source;
        let layout =
            |heading: &Heading<'a>, separator| Self::new(source, separator, heading.columns.clone(), heading.next);
        // If the heading's own separator gives every row its cells, a fault in one is no reason to try another.
        let marked = headings.iter().filter(|heading| heading.separator.mark().is_some());
        let mut own = marked.map(|heading| layout(heading, heading.separator));
        if let Some(layout) = own.find(|layout| layout.sample().all(|mut cells| layout.arrange(&mut cells))) {
            return Ok(layout);
        }
        // Rows need not be separated as their heading is: `numpy.savetxt` takes the two apart.
        let pairs = headings.iter().flat_map(|heading| {
            iter::once(&heading.separator).chain(separators).map(move |&separator| layout(heading, separator))
        });
        best(pairs.map(Self::with_row_labels)).ok_or_else(|| {
            let line = top.onward().find(|line| !line.is_comment).unwrap_or(top);
            source
                .refuse(line.text(), "the table has no heading that says what its columns hold")
                .remedy("put a line such as `name,mass,x,y,z,vx,vy,vz` above the rows")
                .remedy(NAME_THE_COLUMNS)
        })
    }

    fn with_given(
        given: &'a [String],
        top: Line<'a>,
        heading: Option<&Heading<'a>>,
        separators: &[Separator],
    ) -> Result<Self, InputError> {
        let columns = Columns::new(given.iter().map(|heading| heading.trim()));
        columns.check_given(top.source)?;
        let first_row = heading.map_or(Some(top), |heading| heading.next);
        let layouts = separators.iter().map(|&separator| Self::new(top.source, separator, columns.clone(), first_row));
        best(layouts).ok_or_else(|| no_bodies(top.source))
    }

    /// Adds a column for row labels that have no heading at all, as R and pandas print them.
    fn with_row_labels(mut self) -> Self {
        let is_labelled = |(row, cells): (usize, Vec<Cell>)| {
            cells.len() == self.width + 1 && cells[0].text.parse() == Ok(row + usize::from(cells[0].is_quoted))
        };
        if self.separator.mark().is_none() && self.sample().enumerate().all(is_labelled) && self.sample().count() > 1 {
            self.columns.0.insert(0, Column::new("skip"));
            self.width += 1;
        }
        self
    }

    /// Replaces `cells` with those of the row on `line`, or with none if it is a comment. Returns the next line.
    #[inline]
    pub fn split(&self, line: Line<'a>, cells: &mut Vec<Cell<'a>>) -> Result<Option<Line<'a>>, InputError> {
        if line.is_comment {
            cells.clear();
            return Ok(line.following());
        }
        let next = line.split(self.separator, self.width, cells)?;
        // A spreadsheet quotes a comment that holds a comma, and may indent one.
        let mut filled = cells.iter().filter(|cell| !cell.text.is_empty());
        if filled.next().is_none_or(|first| after_comment_mark(first.text).is_some() && filled.next().is_none()) {
            cells.clear();
        }
        Ok(next)
    }

    /// The cells of the first few rows.
    fn sample(&self) -> impl Iterator<Item = Vec<Cell<'a>>> {
        let mut next = self.first_row.map(|line| line.within(SAMPLE_BYTES));
        let rows = iter::from_fn(move || {
            let mut cells = Vec::new();
            next = self.split(next?, &mut cells).ok()?;
            Some(cells)
        });
        rows.filter(|cells| !cells.is_empty()).take(SAMPLE)
    }

    /// Those of the first few rows that fit the columns.
    pub fn arranged_sample(&self) -> impl Iterator<Item = Vec<Cell<'a>>> {
        self.sample().filter_map(|mut cells| self.arrange(&mut cells).then_some(cells))
    }

    /// Which columns hold numbers, to judge by the first few rows.
    pub fn numeric_columns(&self) -> Vec<bool> {
        let rows: Vec<_> = self.arranged_sample().collect();
        let is_numeric = |index| rows.iter().filter_map(|cells| cells.get(index)).any(|it: &Cell| is_number(it.text));
        (0..self.columns.0.len()).map(is_numeric).collect()
    }

    /// Puts each of `cells` at the index of its column, and says whether that could be done beyond doubt.
    #[inline]
    pub fn arrange(&self, cells: &mut Vec<Cell<'a>>) -> bool {
        let (columns, spare) = (&self.columns.0, cells.len().saturating_sub(self.columns.0.len()));
        if spare > 0 && self.separator == Separator::Spaces {
            // The spare words are those of a remark, or of a name; but the 1 of `Voyager 1` may be a stray number.
            let holder = match columns.last().map(|last| last.role) {
                Some(Role::Remark) => Some(columns.len() - 1),
                _ => self.columns.index_of(Field::Name),
            };
            if let Some(first) = holder.filter(|&first| !is_number(cells[first + spare].text)) {
                self.source.join(cells, first, first + spare);
            }
        }
        let is_spilled = |index: usize| match columns.get(index).map(|column| column.role) {
            None => !cells[index].text.is_empty(),
            // A number just past the last heading is a row that has slipped; anything further off is a side note.
            Some(Role::Blank) => index == self.width && is_number(cells[index].text),
            Some(_) => false,
        };
        cells.len() >= self.width && !(self.width..cells.len()).any(is_spilled)
    }

    /// The refusal for a row that [`Self::arrange`] could not put under the columns.
    pub fn ragged(&self, line: Line, cells: &[Cell], body: &str) -> InputError {
        let count = cells.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1);
        let plural = if count == 1 { "" } else { "s" };
        let cause = format!("the row of {body} has {count} cell{plural}, but there are {} columns", self.width);
        let remedy = match (count < self.width, self.separator) {
            (true, _) => "fill in the missing cells, or put # before a line that is not a body",
            (false, Separator::Mark(b',')) => "quote a name that holds a comma, and write numbers with a decimal point",
            (false, Separator::Spaces) => "quote a name of several words, and give every column a heading",
            (false, _) => "remove the spare cells, or give every column a heading",
        };
        self.source.refuse(line.text(), cause).remedy(remedy)
    }

    fn is_body(&self, cells: &mut Vec<Cell<'a>>) -> bool {
        self.arrange(cells)
            && iter::zip(&self.columns.0, cells).all(|(column, cell)| !column.holds_numbers() || is_number(cell.text))
    }

    /// Refuses a body above the heading, where sorting a spreadsheet leaves them, and where it would be lost.
    fn check_above(&self, top: Line<'a>, heading: Line) -> Result<(), InputError> {
        let mut cells = Vec::new();
        let mut above = top.onward().take_while(|line| line.start < heading.start && self.columns.has(Field::X));
        match above.find(|&line| self.split(line, &mut cells).is_ok() && self.is_body(&mut cells)) {
            Some(line) => Err(self
                .source
                .refuse(line.text(), format!("this row stands above the heading, which is on line {}", heading.number))
                .remedy("move the heading to the top, or put # before a line that is not a body")),
            None => Ok(()),
        }
    }

    /// Takes the units from a row of them just under `heading`, if there is one.
    fn read_unit_row(&mut self, heading: &Heading<'a>, is_replaced: bool) -> Result<(), InputError> {
        let has_units = |columns: &Columns| columns.0.iter().any(|column| any_unit(column.unit).is_some());
        if is_replaced && has_units(&heading.columns) && !has_units(&self.columns) {
            self.notes.push(format!("--columns replaces the heading of {}, and its units with it", self.source.name));
        }
        let Some(line) = heading.next else { return Ok(()) };
        let separator = if line.is_comment { heading.separator } else { self.separator };
        let Some((cells, next)) = words(line, separator, false) else { return Ok(()) };
        let count = |test: fn(&str) -> bool| cells.iter().filter(|cell| test(cell.text)).count();
        // `1 km` is a unit as well as a value, but a row of such cells is a body.
        let units = count(|text| !is_number(text) && any_unit(text).is_some());
        if 2 * units <= count(|text| text.contains(char::is_alphanumeric)) {
            return Ok(());
        }
        // Between spaces, the columns that have no unit leave no cell.
        let has_every_cell = separator.mark().is_some() && !line.is_comment || cells.len() >= self.width;
        let is_measured = |column: &Column| column.holds_numbers() || column.field() == Some(Field::Time);
        let columns = self.columns.0.iter_mut().filter(|column| has_every_cell || is_measured(column));
        let columns: Vec<_> = columns.collect();
        if !has_every_cell && columns.len() != cells.len() {
            let refusal = self.source.refuse(line.text(), "cannot tell which of these units goes with which column");
            return Err(refusal.remedy("write one for each column, or put each in its heading: `x [km]`"));
        }
        for (column, cell) in iter::zip(columns, cells).filter(|(_, cell)| cell.text.contains(char::is_alphabetic)) {
            if column.unit.is_empty() {
                column.unit = cell.text;
            } else if !is_replaced && any_unit(column.unit) != any_unit(cell.text) {
                let cause = format!("`{}` has a second unit under it", clipped(column.heading));
                return Err(self.source.refuse(cell.text, cause).remedy("remove one of the two"));
            }
        }
        self.first_row = next;
        Ok(())
    }

    /// Moves past a count line and, in a table whose headings were given, past its titles.
    fn skip_preamble(&mut self, has_titles: bool) {
        let needed = self.columns.0.iter().filter(|column| column.holds_numbers()).count();
        let mut cells = Vec::new();
        let mut has_time = false;
        while let Some(line) = self.first_row
            && let Ok(next) = self.split(line, &mut cells)
        {
            // `3,,,` has all its cells, so it is a body with values missing.
            let is_short = cells.len() < self.width;
            cells.retain(|cell| !cell.text.is_empty());
            // A count line is spaced even above rows that are not.
            let words: Vec<&str> = cells.iter().flat_map(|cell| cell.text.split_whitespace()).take(3).collect();
            let is_bare = |word: &&str| word.ends_with(|c: char| c.is_ascii_digit() || c == '.') && is_number(word);
            let is_count = is_short && words.len() < needed.min(3) && words.iter().all(is_bare);
            let numbers = cells.iter().filter(|cell| is_number(cell.text)).count();
            match (words.first().and_then(|count| count.parse().ok()), self.count) {
                _ if words.is_empty() => {}
                (Some(count), None) if is_count => (self.count, has_time) = (Some((count, words[0])), words.len() > 1),
                // The time may follow the count on a line of its own.
                (_, Some(_)) if is_count && words.len() == 1 && !has_time => has_time = true,
                _ if has_titles && numbers == 0 => {}
                _ if has_titles
                    && self.notes.len() < MOST_DOUBTFUL_TITLES
                    && 2 * numbers < needed.min(cells.len() + 1) =>
                {
                    self.notes.push(format!("skipped line {} of {} as a title", line.number, self.source.name));
                }
                _ => break,
            }
            self.first_row = next;
        }
    }
}

/// The first of the layouts under which the most rows are bodies or, if none are, the most cells are numbers.
fn best<'a>(layouts: impl Iterator<Item = Layout<'a>>) -> Option<Layout<'a>> {
    let mut best: Option<((usize, usize), Layout)> = None;
    for layout in layouts {
        let (mut rows, mut bodies, mut numbers) = (0, 0, 0);
        for mut cells in layout.sample() {
            rows += 1;
            numbers += cells.iter().filter(|cell| is_number(cell.text)).count();
            bodies += usize::from(layout.is_body(&mut cells));
        }
        if rows > 0 && bodies == rows {
            return Some(layout);
        }
        let score = (bodies, if bodies == 0 { numbers } else { 0 });
        if best.as_ref().is_none_or(|(rival, _)| score > *rival) {
            best = Some((score, layout));
        }
    }
    best.map(|(_, layout)| layout)
}

/// The separator that Excel's `sep=;` line names.
fn declared_separator(line: Line) -> Option<Separator> {
    let (word, rest) = line.text().trim_start_matches('"').split_at_checked("sep=".len())?;
    match *rest.as_bytes().first().filter(|_| word.eq_ignore_ascii_case("sep="))? {
        b' ' => Some(Separator::Spaces),
        mark => (mark == b'\t' || mark.is_ascii_punctuation() && mark != b'"').then_some(Separator::Mark(mark)),
    }
}

/// The refusal for a table with nothing in it.
pub fn no_bodies(source: Source) -> InputError {
    InputError::new("the table holds no bodies")
        .at(Place::named(source.name))
        .remedy("write one on each line, under a heading such as `name,mass,x,y,z,vx,vy,vz`")
}
