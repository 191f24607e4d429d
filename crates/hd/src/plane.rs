//! Finds the planes that Mode 7's lines belong to, so that they can be drawn between the lines as well.
//!
//! A perspective is a table of matrices, each rounded to 256ths and then multiplied by up to a thousand. Enlarged as it
//! is, that rounding makes straight edges ragged. So each matrix is moved onto a curve through its neighbours, where
//! such a curve stays within the rounding of all of them.

use std::array::from_fn;

use supercycle::ppu::Mode7;

use crate::scene::Piece;

/// A start and a step, each as X and Y.
type Walk = [[f64; 2]; 2];

/// How many lines each way a curve is tried through. Near a horizon only the short ones fit.
const REACHES: [usize; 4] = [24, 12, 6, 3];
/// How far, in 256ths, a matrix may be from its curve. Games round once in a table and again after multiplying.
const ROUNDING: f64 = 1.25;
/// And what moves the picture by this many dots, as a bend in a road is often worked out in whole ones.
const SHIFT: f64 = 0.5;

/// A piece that is drawn from the map.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub piece: usize,
    pub line: u16,
    pub registers: Mode7,
}

impl Row {
    fn matrix(&self) -> [f64; 4] {
        self.registers.matrix.map(f64::from)
    }

    /// How far element `index` of the matrix may be from its curve.
    fn tolerance(&self, index: usize) -> f64 {
        let ([a, _, c, _], (_, offset)) = (self.matrix(), self.registers.centre_and_offset());
        let y = i32::from(self.line) ^ if self.registers.select & 2 == 0 { 0 } else { 255 };
        // The most that the element is multiplied by on this line.
        let lever = if index.is_multiple_of(2) { (offset[0] + 128).abs() + 128 } else { (offset[1] + y).abs() };
        ROUNDING + SHIFT * a.hypot(c) / f64::from(lever.max(64))
    }

    /// As [`Mode7::walk`], without rounding, for any matrix and `below` lines further down.
    fn walk(&self, matrix: [f64; 4], below: f64) -> Walk {
        let (centre, offset) = self.registers.centre_and_offset();
        let line = f64::from(self.line) + below;
        let y = if self.registers.select & 2 == 0 { line } else { 255.0 - line };
        let (x, direction) = if self.registers.select & 1 == 0 { (0.0, 1.0) } else { (255.0, -1.0) };
        let (x, y) = (x + f64::from(offset[0]), y + f64::from(offset[1]));
        let start = from_fn(|axis| matrix[2 * axis] * x + matrix[2 * axis + 1] * y + 256.0 * f64::from(centre[axis]));
        [start, from_fn(|axis| direction * matrix[2 * axis])]
    }

    /// How the centre and the scroll move from this row to `next`.
    fn drift(&self, next: &Self) -> [i32; 4] {
        let [this, next] = [self, next].map(|row| <[_; 2]>::from(row.registers.centre_and_offset()));
        from_fn(|index| next.as_flattened()[index] - this.as_flattened()[index])
    }
}

/// Whether `rows[at]` and the next lie on one plane, and not either side of a split screen.
fn joins(rows: &[Row], at: usize) -> bool {
    let (this, next) = (&rows[at], &rows[at + 1]);
    let (first, second) = (this.matrix(), next.matrix());
    let size = first.iter().chain(&second).fold(0.0, |size, value| value.abs().max(size));
    // Some games make their perspective with the scroll, which then moves by about as much on each line.
    let drift = this.drift(next);
    let beside = [at.checked_sub(1).map(|above| rows[above].drift(this)), rows.get(at + 2).map(|row| next.drift(row))];
    let is_steady = |index: usize| {
        let alike =
            |other: &[i32; 4]| (drift[index] - other[index]).abs() <= drift[index].abs().max(other[index].abs()) / 2;
        drift[index].abs() <= 2 || beside.iter().flatten().any(alike)
    };
    next.line == this.line + 1
        && next.registers.select == this.registers.select
        && (0..4).all(|index| (first[index] - second[index]).abs() <= size / 2.0 + 2.0 && is_steady(index))
}

/// The value at `at` of the weighted least-squares parabola through `values`, if that passes close to them all.
fn fit(values: &[f64], tolerances: &[f64], at: usize) -> Option<f64> {
    let reach = (at.max(values.len() - 1 - at) + 1) as f64;
    let points =
        || values.iter().enumerate().map(|(index, value)| ((index as f64 - at as f64) / reach, value - values[at]));
    let (mut moments, mut sums) = ([0.0; 5], [0.0; 3]);
    for (x, y) in points() {
        let weight = 1.0 - x * x;
        let terms = [weight, weight * x, weight * x * x, weight * x * x * x, weight * x * x * x * x];
        (0..5).for_each(|power| moments[power] += terms[power]);
        (0..3).for_each(|power| sums[power] += terms[power] * y);
    }
    // Cramer's rule: the determinant of the normal equations, with one column replaced by the sums.
    let determinant = |replaced: usize| {
        let [a, b, c]: [[f64; 3]; 3] =
            from_fn(|column| if column == replaced { sums } else { from_fn(|row| moments[row + column]) });
        a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) + a[2] * (b[0] * c[1] - b[1] * c[0])
    };
    let whole = determinant(3);
    let [constant, linear, square] = from_fn(|column| determinant(column) / whole);
    let is_close =
        |((x, y), tolerance): ((f64, f64), &f64)| (constant + x * (linear + x * square) - y).abs() <= *tolerance;
    points().zip(tolerances).all(is_close).then(|| values[at] + constant)
}

/// Element `index` of each row's matrix.
fn smoothed(rows: &[Row], index: usize) -> Vec<f64> {
    let (values, tolerances): (Vec<_>, Vec<_>) =
        rows.iter().map(|row| (row.matrix()[index], row.tolerance(index))).unzip();
    if values.len() < 4 || values.iter().all(|&value| value == values[0]) {
        return values;
    }
    let around = |at: usize, reach: usize| {
        let near = at.saturating_sub(reach)..values.len().min(at + reach + 1);
        fit(&values[near.clone()], &tolerances[near.clone()], at - near.start)
    };
    (0..values.len()).map(|at| REACHES.iter().find_map(|&reach| around(at, reach)).unwrap_or(values[at])).collect()
}

fn difference(first: Walk, second: Walk) -> [[f32; 2]; 2] {
    from_fn(|part| from_fn(|axis| (first[part][axis] - second[part][axis]) as f32))
}

fn draw_plane(rows: &[Row], pieces: &mut [Piece]) {
    let curves: [_; 4] = from_fn(|index| smoothed(rows, index));
    let walk = |at: usize, below: f64| rows[at].walk(from_fn(|index| curves[index][at]), below);
    for (at, row) in rows.iter().enumerate() {
        let piece = &mut pieces[row.piece];
        piece.correction = difference(walk(at, 0.0), piece.walk.map(|pair| pair.map(f64::from)));
        piece.slope = match rows.len() {
            1 => difference(walk(0, 1.0), walk(0, 0.0)),
            // The last line goes on as the one before it did.
            count => difference(walk((at + 1).min(count - 1), 0.0), walk(at.min(count - 2), 0.0)),
        };
    }
}

/// Fills in the correction and slope of the pieces of `rows`, which are in the order drawn.
pub(crate) fn draw_planes(rows: &[Row], pieces: &mut [Piece]) {
    // A line's first piece stands for it. One that starts later shares its plane only if it has the same registers.
    let lines = || rows.chunk_by(|first, second| first.line == second.line);
    let firsts: Vec<Row> = lines().map(|line| line[0]).collect();
    let mut start = 0;
    for at in 0..firsts.len() {
        if at + 1 == firsts.len() || !joins(&firsts, at) {
            draw_plane(&firsts[start..=at], pieces);
            start = at + 1;
        }
    }
    for line in lines() {
        let Piece { correction, slope, .. } = pieces[line[0].piece];
        for row in &line[1..] {
            if row.registers == line[0].registers {
                pieces[row.piece] = Piece { correction, slope, ..pieces[row.piece] };
            } else {
                draw_plane(&[*row], pieces);
            }
        }
    }
}
