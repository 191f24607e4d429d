//! Tests of the APU through its public interface.

mod games;
mod law;
mod programs;
mod registers;
mod rig;
mod states;
