//! Compiles and draws a preset in a process of its own, before the player trusts its compilers with it.
//!
//! No reader can bound what GLSL does to a compiler: thirty macros that each name the next twice fill any memory, and
//! deep brackets overflow its stack. A driver's compiler can hang on an honest shader. So a process that may die goes
//! first.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, bail, ensure};
use librashader::reflect::naga::{Naga, NagaLoweringOptions};
use librashader::reflect::semantics::TextureSemantics;
use librashader::reflect::targets::WGSL;
use librashader::reflect::{CompilePresetTarget, CompileShader, ReflectShader, SpirvCompilation};
use librashader::runtime::wgpu::error::FilterChainError;
use supercycle_presets::Preset;
use wgpu::naga;

use super::chain::Chain;
use crate::video::gpu::{COLOURS, Gpu};

/// The input and output that a preset is tried on.
pub const TRIAL_SIZES: [[u32; 2]; 2] = [[256, 224], [640, 480]];
const MOST_TIME: Duration = Duration::from_secs(120);
const MOST_MEMORY: usize = 2 << 30;
/// Less than any thread that compiles in the player has.
const STACK: usize = 8 << 20;
/// The earlier frames that a shader may read. Each is kept on the GPU.
const MOST_HISTORY: usize = 16;
/// Expressions in a shader once every call is replaced by its function, as drivers do.
const MOST_EXPRESSIONS: u64 = 2_000_000;
/// Bytes of an array or a block of uniforms.
const MOST_VARIABLE: u32 = 1 << 20;
const ADAPTER_NAME: &str = "WGPU_ADAPTER_NAME";
const MESSAGE_LENGTH: usize = 600;

/// Runs `work`, and turns a panic into an error.
pub fn guarded<T>(work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        bail!("the shader library failed: {}", message.unwrap_or("no reason given"))
    })
}

/// The causes of an error on one line, which a compiler's pages of complaints cannot flood.
pub fn brief(error: &anyhow::Error) -> String {
    // librashader's errors quote their causes.
    let mut causes: Vec<_> = error.chain().map(ToString::to_string).collect();
    causes.dedup_by(|cause, quoting| quoting.contains(cause.as_str()));
    let mut text = causes.join(": ");
    for noise in ["error when compiling with glslang:", "parse error:", "DebugLog:", "Log:"] {
        text = text.replace(noise, "");
    }
    let words: Vec<_> =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).collect();
    words.join(" ").chars().take(MESSAGE_LENGTH).collect()
}

/// Has this program run [`check_preset`], on the same adapter as `gpu`. That is cut short once `is_unwanted`.
pub fn check_apart(gpu: &Gpu, preset: &Path, is_unwanted: impl Fn() -> bool) -> anyhow::Result<()> {
    let (mut command, adapter) = (Command::new(std::env::current_exe()?), gpu.device.adapter_info());
    command.env("WGPU_BACKEND", adapter.backend.to_str()).env(ADAPTER_NAME, adapter.name);
    command.arg("--check-preset").arg(std::path::absolute(preset)?);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = command.spawn().context("the process that checks presets cannot be started")?;
    // The child keeps its own time. This is for one that is stuck even so.
    let deadline = Instant::now() + MOST_TIME + Duration::from_secs(5);
    while child.try_wait()?.is_none() && Instant::now() < deadline && !is_unwanted() {
        std::thread::sleep(Duration::from_millis(10));
    }
    let _ = child.kill();
    let status = child.wait()?;
    let mut said = Vec::new();
    child.stderr.take().context("no pipe")?.take(1 << 16).read_to_end(&mut said)?;
    match String::from_utf8_lossy(&said).lines().find_map(|line| line.strip_prefix("supercycle: ")) {
        _ if status.success() => Ok(()),
        Some(reason) => bail!("{reason}"),
        None => bail!("it crashes the shader compiler ({status})"),
    }
}

/// Reads, compiles and draws a preset. If that takes too much time or memory it goes on, and the caller must exit.
pub fn check_preset(path: &Path) -> anyhow::Result<()> {
    let (path, start) = (path.to_owned(), Instant::now());
    std::panic::set_hook(Box::new(|_| {}));
    let work = std::thread::Builder::new()
        .stack_size(STACK)
        .spawn(move || guarded(|| compile(Preset::open(&path)?).and_then(|()| draw(&path))))?;
    while !work.is_finished() {
        ensure!(start.elapsed() < MOST_TIME, "it takes more than {} seconds to compile", MOST_TIME.as_secs());
        let memory = memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem);
        ensure!(memory < MOST_MEMORY, "it takes more than {} GiB of memory to compile", MOST_MEMORY >> 30);
        std::thread::sleep(Duration::from_millis(10));
    }
    work.join().expect("a panic is caught").map_err(|error| anyhow!(brief(&error)))
}

/// Does nothing where no adapter opens without a window.
fn draw(path: &Path) -> anyhow::Result<()> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let (adapters, name) =
        (pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all())), std::env::var(ADAPTER_NAME));
    let adapter = adapters.iter().find(|adapter| Ok(adapter.get_info().name) == name).or(adapters.first());
    let Some(gpu) = adapter.and_then(|adapter| Gpu::open(adapter).ok()) else { return Ok(()) };
    let [input, output] = TRIAL_SIZES.map(|size| gpu.texture(size, COLOURS));
    Chain::compile(&gpu, path)?.draw(&gpu, [&input, &output], 0, false)?;
    gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(())
}

/// Goes as far as librashader does before it needs a GPU, and checks what only the compiled shaders tell.
fn compile(preset: Preset) -> anyhow::Result<()> {
    preset.sizes.check(TRIAL_SIZES[0], TRIAL_SIZES[1])?;
    let (count, images) = (preset.pack.passes.len(), preset.pack.textures.iter().map(|image| &image.meta));
    let (passes, semantics) =
        WGSL::compile_preset_passes::<SpirvCompilation, Naga, FilterChainError>(preset.pack.passes, images)?;
    for (pass, (_, mut shader)) in passes.into_iter().enumerate() {
        let check = || {
            let meta = shader.reflect(pass, &semantics)?.meta;
            for texture in meta.texture_meta.keys().chain(meta.texture_size_meta.keys()) {
                match texture.semantics {
                    TextureSemantics::OriginalHistory => {
                        ensure!(texture.index <= MOST_HISTORY, "it reads more than {MOST_HISTORY} frames back");
                    }
                    TextureSemantics::PassOutput | TextureSemantics::PassFeedback => {
                        ensure!(texture.index < count, "it reads pass {}, which does not exist", texture.index);
                    }
                    _ => {}
                }
            }
            let lowering = NagaLoweringOptions {
                write_pcb_as_ubo: true,
                sampler_bind_group: 1,
                suppress_derivative_uniformity: true,
            };
            let modules = shader.compile(lowering)?.context;
            check_size(&modules.vertex).and_then(|()| check_size(&modules.fragment))
        };
        guarded(check).with_context(|| format!("pass {pass}"))?;
    }
    Ok(())
}

/// Refuses at once what would swell in the driver's compiler or in the GPU's memory.
fn check_size(module: &naga::Module) -> anyhow::Result<()> {
    let mut layouts = naga::proc::Layouter::default();
    layouts.update(module.to_ctx())?;
    let is_small = module.types.iter().all(|(handle, _)| layouts[handle].size <= MOST_VARIABLE);
    ensure!(is_small, "it has a variable of more than {} MiB", MOST_VARIABLE >> 20);
    // A function comes after all that it calls.
    let mut sizes = Vec::new();
    let functions = module.functions.iter().map(|(_, function)| function);
    for function in functions.chain(module.entry_points.iter().map(|entry| &entry.function)) {
        let size = function.expressions.len() as u64 + called(&function.body, &sizes) + 1;
        ensure!(size <= MOST_EXPRESSIONS, "its function calls add up to more than {MOST_EXPRESSIONS} expressions");
        sizes.push(size);
    }
    Ok(())
}

fn called(block: &naga::Block, sizes: &[u64]) -> u64 {
    use naga::Statement;
    let each = block.iter().map(|statement| match statement {
        Statement::Call { function, .. } => sizes.get(function.index()).copied().unwrap_or(MOST_EXPRESSIONS),
        Statement::Block(inner) => called(inner, sizes),
        Statement::If { accept, reject, .. } => called(accept, sizes) + called(reject, sizes),
        Statement::Loop { body, continuing, .. } => called(body, sizes) + called(continuing, sizes),
        Statement::Switch { cases, .. } => cases.iter().map(|case| called(&case.body, sizes)).sum(),
        _ => 0,
    });
    each.sum()
}
