//! What stops a script that never ends.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use mlua::{HookTriggers, Lua, VmState};

/// For each frame, in Lua instructions. Counting them gives the same verdict on any machine.
pub const STEPS: u64 = 100_000_000;
/// For each frame too. It ends a loop whose few instructions each do a great deal, such as copying a huge string.
const TIME: Duration = Duration::from_secs(10);
/// Instructions between two looks at the budget.
const PERIOD: u32 = 200;

#[derive(Default)]
struct Spent {
    steps: u64,
    time: Duration,
    /// When the script was last entered.
    since: Option<Instant>,
    halted: bool,
}

impl Spent {
    fn time(&self) -> Duration {
        self.time + self.since.map_or(Duration::ZERO, |since| since.elapsed())
    }
}

/// Once it has run out, every charge fails.
#[derive(Clone, Default)]
pub struct Budget(Arc<Mutex<Spent>>);

impl Budget {
    fn spent(&self) -> MutexGuard<'_, Spent> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn refill(&self) {
        *self.spent() = Spent::default();
    }

    /// Gives the error that ends the script, whatever it catches.
    pub fn halt(&self, lua: &Lua) -> mlua::Result<()> {
        self.spent().halted = true;
        self.enforce(lua, 0)
    }

    /// Counts the time that `work` takes.
    pub fn spend<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        self.spent().since = Some(start);
        let result = work();
        let mut spent = self.spent();
        (spent.time, spent.since) = (spent.time + start.elapsed(), None);
        result
    }

    pub fn charge(&self, steps: u64) -> mlua::Result<()> {
        let mut spent = self.spent();
        spent.steps = spent.steps.saturating_add(steps);
        let cause = if spent.halted {
            "the script has exited".into()
        } else if spent.steps > STEPS {
            format!(
                "the script was stopped after {} million steps in one frame: a long loop needs snes.wait()",
                STEPS / 1_000_000
            )
        } else if spent.time() > TIME {
            format!("the script was stopped after {} seconds in one frame", TIME.as_secs())
        } else {
            return Ok(());
        };
        Err(mlua::Error::runtime(cause))
    }

    /// The thread ends soon after the script is dropped.
    pub fn watch(&self, patience: Duration, give_up: impl FnOnce() + Send + 'static) {
        let budget = Arc::downgrade(&self.0);
        std::thread::spawn(move || {
            while let Some(budget) = budget.upgrade().map(Self) {
                let is_stuck =
                    Some(budget.spent()).is_some_and(|spent| spent.since.is_some() && spent.time() > patience);
                if is_stuck {
                    return give_up();
                }
                std::thread::sleep(patience / 64);
            }
        });
    }

    /// Charges for every instruction of every coroutine.
    pub fn meter(&self, lua: &Lua) -> mlua::Result<()> {
        let budget = self.clone();
        lua.set_global_hook(HookTriggers::new().every_nth_instruction(PERIOD), move |lua, _| {
            budget.enforce(lua, PERIOD.into()).map(|()| VmState::Continue)
        })
    }

    /// Charges, and if that fails lets the running coroutine take not one more instruction. Otherwise `pcall` and
    /// `__close` could carry on for ever.
    fn enforce(&self, lua: &Lua, steps: u64) -> mlua::Result<()> {
        let Err(error) = self.charge(steps) else { return Ok(()) };
        let again = error.clone();
        lua.current_thread().set_hook(HookTriggers::new().every_nth_instruction(1), move |_, _| Err(again.clone()))?;
        Err(error)
    }
}
