//! Dates, as both clock chips count them.

/// A field that is out of range stays so until something carries into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Date {
    pub year: u32,
    pub month: u32,
    pub day: u32,
    pub weekday: u32,
    pub hour: u32,
    pub minute: u32,
    pub second: u32,
}

fn month_length(year: u32, month: u32) -> u32 {
    match month {
        2 => 28 + u32::from(year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400))),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

impl Date {
    pub fn advance(&mut self, seconds: u32) {
        let mut carry = u64::from(seconds);
        for (field, limit) in [(&mut self.second, 60), (&mut self.minute, 60), (&mut self.hour, 24)] {
            if carry > 0 {
                let sum = u64::from(*field) + carry;
                (*field, carry) = ((sum % limit) as u32, sum / limit);
            }
        }
        if carry == 0 {
            return;
        }
        // The weekday is a counter of its own, so it keeps whatever relation to the date a game gave it.
        self.weekday = (self.weekday + carry as u32) % 7;
        self.day += carry as u32;
        while self.day > month_length(self.year, self.month) {
            self.day -= month_length(self.year, self.month);
            (self.year, self.month) = if self.month >= 12 { (self.year + 1, 1) } else { (self.year, self.month + 1) };
        }
    }

    /// The true weekday, from 0 for Sunday, for years from 1 on.
    pub fn true_weekday(&self) -> u32 {
        let years = self.year.saturating_sub(1);
        let months: u32 = (1..self.month).map(|month| month_length(self.year, month)).sum();
        (years + years / 4 - years / 100 + years / 400 + months + self.day) % 7
    }
}
