//! Conditions and addresses as people write them. docs/debugging.md gives the syntax.

use crate::machine::Machine;
use crate::{Access, Processor, Program, Register};

/// The longest expression.
pub const MAX_EXPRESSION_BYTES: usize = 1024;
const MAX_DEPTH: usize = 32;

/// Why some text is not an expression.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ExpressionError {
    /// It is past a limit.
    #[error("an expression may have {MAX_EXPRESSION_BYTES} bytes and {MAX_DEPTH} levels of nesting")]
    TooLarge,
    /// What was expected, and the rest of the text from there.
    #[error("expected {0} {place}", place = if .1.is_empty() { "at the end".into() } else { format!("at {:?}", .1) })]
    Expected(&'static str, String),
    /// A name that is not known.
    #[error("{0:?} is not a symbol or a register of the {1}")]
    Unknown(String, &'static str),
    /// A name with several values.
    #[error("the symbol {0:?} has more than one value: put its scope before it, as in scope::name")]
    Ambiguous(String),
}

type Unary = fn(i64) -> i64;
type Binary = fn(i64, i64) -> i64;

/// With their precedence, which is Rust's. Of two that begin alike, the longer is first.
const OPERATORS: [(&str, u8, Binary); 18] = [
    ("||", 1, |left, right| (left != 0 || right != 0).into()),
    ("&&", 2, |left, right| (left != 0 && right != 0).into()),
    ("<<", 7, |left, right| left.wrapping_shl(right as u32)),
    (">>", 7, |left, right| left.wrapping_shr(right as u32)),
    ("==", 3, |left, right| (left == right).into()),
    ("!=", 3, |left, right| (left != right).into()),
    ("<=", 3, |left, right| (left <= right).into()),
    (">=", 3, |left, right| (left >= right).into()),
    ("<", 3, |left, right| (left < right).into()),
    (">", 3, |left, right| (left > right).into()),
    ("|", 4, |left, right| left | right),
    ("^", 5, |left, right| left ^ right),
    ("&", 6, |left, right| left & right),
    ("+", 8, i64::wrapping_add),
    ("-", 8, i64::wrapping_sub),
    ("*", 9, i64::wrapping_mul),
    ("/", 9, |left, right| left.checked_div(right).unwrap_or(0)),
    ("%", 9, |left, right| left.checked_rem(right).unwrap_or(0)),
];

const PREFIXES: [(&str, Unary); 3] =
    [("-", i64::wrapping_neg), ("~", |value| !value), ("!", |value| (value == 0).into())];

#[derive(Clone, Debug)]
enum Node {
    Number(i64),
    Register(Register),
    Variable(fn(&Context<'_>) -> i64),
    /// This many bytes from an address.
    Memory(u32, Box<Node>),
    Unary(Unary, Box<Node>),
    /// Operators from left to right. A list keeps a long sum from being a deep tree.
    Chain(Box<Node>, Vec<(Binary, Node)>),
}

/// What an expression can see.
pub(crate) struct Context<'a> {
    pub machine: Machine<'a>,
    pub frame: u64,
    pub clock: u64,
    pub access: Option<Access>,
}

impl Context<'_> {
    fn beam(&self) -> supercycle::Position {
        if let Machine::Cpu(console) = self.machine { console.position() } else { supercycle::Position::default() }
    }
}

/// An expression for one processor, with its symbols resolved.
#[derive(Clone, Debug)]
pub struct Expression {
    text: String,
    processor: Processor,
    root: Node,
}

struct Parser<'a> {
    rest: &'a str,
    processor: Processor,
    program: &'a Program,
}

type Parsed = Result<Node, ExpressionError>;

impl Parser<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &'static str) -> ExpressionError {
        ExpressionError::Expected(what, self.rest.trim().into())
    }

    fn chain(&mut self, weakest: u8, depth: usize) -> Parsed {
        let (first, mut others) = (self.operand(depth)?, Vec::new());
        while let Some(&(token, precedence, apply)) =
            OPERATORS.iter().find(|operator| self.rest.trim_start().starts_with(operator.0))
            && precedence >= weakest
        {
            self.take(token);
            others.push((apply, self.chain(precedence + 1, depth + 1)?));
        }
        Ok(if others.is_empty() { first } else { Node::Chain(first.into(), others) })
    }

    fn operand(&mut self, depth: usize) -> Parsed {
        if depth > MAX_DEPTH {
            return Err(ExpressionError::TooLarge);
        }
        if let Some((_, apply)) = PREFIXES.into_iter().find(|(token, _)| self.take(token)) {
            return Ok(Node::Unary(apply, self.operand(depth + 1)?.into()));
        }
        let brackets = [("(", ")", 0), ("[", "]", 1), ("{", "}", 2)];
        if let Some((_, close, bytes)) = brackets.into_iter().find(|(open, ..)| self.take(open)) {
            let inner = self.chain(0, depth + 1)?;
            let node = if bytes == 0 { inner } else { Node::Memory(bytes, inner.into()) };
            return if self.take(close) { Ok(node) } else { Err(self.expected(close)) };
        }
        let bad = self.expected("a number or a name");
        let radix = [("$", 16), ("0x", 16), ("%", 2)].into_iter().find(|(prefix, _)| self.take(prefix));
        let end = self.rest.find(|letter: char| !letter.is_ascii_alphanumeric() && !"_@.:".contains(letter));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        if radix.is_some() || word.is_empty() || word.starts_with(|letter: char| letter.is_ascii_digit()) {
            return i64::from_str_radix(word, radix.map_or(10, |radix| radix.1)).map(Node::Number).map_err(|_| bad);
        }
        self.name(word)
    }

    fn name(&self, name: &str) -> Parsed {
        let has_beam = self.processor == Processor::Cpu;
        Ok(Node::Variable(match name {
            ".value" => |context| context.access.map_or(0, |access| access.value.into()),
            ".address" => |context| context.access.map_or(0, |access| access.address.into()),
            ".frame" => |context| context.frame as i64,
            ".clock" => |context| context.clock as i64,
            ".line" if has_beam => |context| context.beam().line.into(),
            ".dot" if has_beam => |context| context.beam().dot().into(),
            _ => {
                if let Some(register) = self.processor.register(name) {
                    return Ok(Node::Register(register));
                }
                let value = self.program.value(name).map_err(|_| ExpressionError::Ambiguous(name.into()))?;
                let unknown = || ExpressionError::Unknown(name.into(), self.processor.name());
                return value.map(|value| Node::Number(value.cast_signed().into())).ok_or_else(unknown);
            }
        }))
    }
}

impl Node {
    fn evaluate(&self, context: &Context<'_>) -> i64 {
        match self {
            Self::Number(number) => *number,
            Self::Register(register) => context.machine.registers().get(*register).into(),
            Self::Variable(read) => read(context),
            Self::Memory(bytes, address) => {
                let address = address.evaluate(context) as u32;
                let byte = |index| i64::from(context.machine.peek(address.wrapping_add(index)).unwrap_or(0));
                (0..*bytes).map(|index| byte(index) << (8 * index)).sum()
            }
            Self::Unary(apply, operand) => apply(operand.evaluate(context)),
            Self::Chain(first, others) => {
                others.iter().fold(first.evaluate(context), |left, (apply, right)| apply(left, right.evaluate(context)))
            }
        }
    }
}

impl Expression {
    /// Reads an expression over a processor's registers and memory. A register hides a symbol of the same name.
    pub fn parse(text: &str, processor: Processor, program: &Program) -> Result<Self, ExpressionError> {
        if text.len() > MAX_EXPRESSION_BYTES {
            return Err(ExpressionError::TooLarge);
        }
        let mut parser = Parser { rest: text, processor, program };
        let root = parser.chain(0, 0)?;
        if !parser.rest.trim().is_empty() {
            return Err(parser.expected("an operator"));
        }
        Ok(Self { text: text.trim().into(), processor, root })
    }

    /// As it was written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The processor that it is about.
    pub fn processor(&self) -> Processor {
        self.processor
    }

    pub(crate) fn evaluate(&self, context: &Context<'_>) -> i64 {
        self.root.evaluate(context)
    }
}
