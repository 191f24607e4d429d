// Debugging sessions on our own cartridges, as an editor holds them.

import type { DebugProtocol } from "@vscode/debugprotocol";
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";

import { Client, faults } from "./client";

const [CPU, SPC700, SUPER_FX] = [1, 2, 4];
const BUILT = join(__dirname, "cartridges");
const SOURCES = resolve(__dirname, "../../cartridges");

interface Place {
  path: string;
  line: number;
}

function launchOf(name: string): { program: string; sourceRoots: string[] } {
  return { program: join(BUILT, `${name}.sfc`), sourceRoots: [join(SOURCES, name)] };
}

/** The first line of a source file that ends with some text. */
function placeOf(file: string, text: string): Place {
  const path = join(SOURCES, file);
  return { path, line: readFileSync(path, "utf8").split("\n").findIndex((line) => line.endsWith(text)) + 1 };
}

function session(name: string, body: (client: Client) => Promise<void>): void {
  test(name, { timeout: 120_000 }, async (context) => {
    const client = new Client();
    context.after(() => client.abandon());
    await body(client);
    context.diagnostic(`${await client.finish()} messages fit the schema`);
  });
}

async function scope(client: Client, threadId: number, name: string): Promise<number> {
  const { scopes } = (await client.scopesRequest({ frameId: (await client.topFrame(threadId)).id })).body;
  return scopes.find((scope) => scope.name === name)!.variablesReference;
}

async function variable(client: Client, variablesReference: number, name: string): Promise<DebugProtocol.Variable> {
  const { variables } = (await client.variablesRequest({ variablesReference })).body;
  return variables.find((variable) => variable.name === name)!;
}

test("the schema check finds a bad message", () => {
  assert.equal(faults({ seq: 1, type: "event", event: "stopped", body: { threadId: "one" } }).length, 1);
});

session("a source breakpoint is hit, stepped from, and its variables are read and set", async (client) => {
  const at = (text: string): Place => placeOf("game/main.s", text);
  await client.hitBreakpoint(launchOf("game"), at("jsr read_pad"));
  const step = (request: Promise<unknown>, text: string): Promise<unknown> =>
    Promise.all([client.assertStoppedLocation("step", at(text)), request]);
  const thread = { threadId: CPU };

  await step(client.stepInRequest(thread), "lda HVBJOY");
  const { stackFrames } = (await client.stackTraceRequest(thread)).body;
  assert.deepEqual(stackFrames.map((frame) => frame.line), [at("lda HVBJOY").line, at("jsr read_pad").line]);
  await step(client.stepOutRequest(thread), "inc frame");
  const variables = await scope(client, CPU, "Variables");
  assert.equal((await variable(client, variables, "frame")).value, "$0000 (0)");
  await step(client.nextRequest(thread), "bra forever");
  assert.equal((await variable(client, variables, "frame")).value, "$0001 (1)");
  await step(client.stepBackRequest(thread), "inc frame");
  const { value, memoryReference } = await variable(client, variables, "frame");
  assert.equal(value, "$0000 (0)");

  await client.setVariableRequest({ variablesReference: variables, name: "frame", value: "$1233" });
  await Promise.all([client.assertStoppedLocation("breakpoint", at("jsr read_pad")), client.continueRequest(thread)]);
  assert.equal((await client.evaluateRequest({ expression: "{frame} + 1" })).body.result, "$1235 (4661)");
  const read = await client.customRequest("readMemory", { memoryReference, count: 2 });
  assert.deepEqual([...Buffer.from(read.body.data, "base64")], [0x34, 0x12]);
  await client.stopAfter(client.reverseContinueRequest(thread));
  assert.equal((await client.evaluateRequest({ expression: "{frame}" })).body.result, "$0 (0)");
});

session("the other requests work, and bad ones fail", async (client) => {
  await Promise.all([client.configurationSequence(), client.launch(launchOf("game"))]);
  const thread = { threadId: CPU };
  assert.equal((await client.stopAfter(client.pauseRequest(thread))).reason, "pause");
  assert.deepEqual((await client.threadsRequest()).body.threads.map(({ name }) => name), ["65816", "SPC700"]);
  await client.setExceptionBreakpointsRequest({ filters: [] });

  await client.setFunctionBreakpointsRequest({ breakpoints: [{ name: "ride" }, { name: "nowhere" }] });
  const { dataId } = (await client.dataBreakpointInfoRequest({ name: "frame" })).body;
  await client.setDataBreakpointsRequest({ breakpoints: [{ dataId: dataId!, condition: "{frame} % 64 == 9" }] });
  assert.equal((await client.stopAfter(client.continueRequest(thread))).reason, "data breakpoint");
  await client.setDataBreakpointsRequest({ breakpoints: [] });
  await client.evaluateRequest({ expression: "/pad start", context: "repl" });
  assert.equal((await client.stopAfter(client.continueRequest(thread))).reason, "function breakpoint");

  const memoryReference = (await client.topFrame(CPU)).instructionPointerReference;
  const listing = await client.customRequest("disassemble", { memoryReference, instructionOffset: -9, instructionCount: 11 });
  const [here, next] = (listing as DebugProtocol.DisassembleResponse).body!.instructions.slice(9);
  assert.deepEqual([here.symbol, here.instruction, here.line], ["ride", "JSR paused", placeOf("game/ride.s", "jsr paused").line]);
  await client.customRequest("disassemble", { memoryReference: "0x0", instructionOffset: -2, instructionCount: 3 });
  await client.customRequest("setInstructionBreakpoints", { breakpoints: [{ instructionReference: next.address }] });
  assert.equal((await client.stopAfter(client.continueRequest(thread))).reason, "instruction breakpoint");

  const registers = await scope(client, CPU, "Registers");
  await client.setVariableRequest({ variablesReference: registers, name: "y", value: "-1" });
  assert.equal((await variable(client, registers, "y")).value, "$FFFF (65535)");
  assert.equal((await client.dataBreakpointInfoRequest({ variablesReference: registers, name: "y" })).body.dataId, null);
  assert.equal((await variable(client, await scope(client, CPU, "Flags"), "p.e")).value, "0");
  const vram = await variable(client, await scope(client, CPU, "Console"), "VRAM");
  await client.customRequest("writeMemory", { memoryReference: vram.memoryReference, offset: 9, data: "AQI=" });
  const read = await client.customRequest("readMemory", { memoryReference: vram.memoryReference, offset: 9, count: 2 });
  assert.equal(read.body.data, "AQI=");

  rmSync(join(BUILT, "shot.png"), { force: true });
  await client.evaluateRequest({ expression: "/screenshot shot.png", context: "repl" });
  assert.equal(readFileSync(join(BUILT, "shot.png")).toString("latin1", 1, 4), "PNG");
  await assert.rejects(client.evaluateRequest({ expression: "/screenshot game.dbg", context: "repl" }), /\.png/);
  await assert.rejects(client.evaluateRequest({ expression: "1 +" }), /expected a number/);
  await assert.rejects(client.restartFrameRequest({ frameId: 1000 }), /not supported/);
  await Promise.all([client.waitForEvent("terminated"), client.terminateRequest()]);
});

for (const [name, file, text, threadId] of [
  ["game", "game/driver.s", "    s_ret", SPC700],
  ["superfx", "superfx/draw.s", "iwt 6, 640", SUPER_FX],
] as const) {
  session(`a breakpoint in ${file} stops the processor that runs it`, async (client) => {
    const [stop] = await Promise.all([client.waitForEvent("stopped"), client.hitBreakpoint(launchOf(name), placeOf(file, text))]);
    assert.equal(stop.body.threadId, threadId);
  });
}

session("a launch that fails says why, and one without symbols stops on entry", async (client) => {
  await assert.rejects(client.launch({ program: join(BUILT, "none.sfc") }), /cannot load .*none\.sfc/);
  const launch = client.launch({ program: join(SOURCES, "game.sfc"), stopOnEntry: true });
  assert.equal((await client.stopAfter(Promise.all([client.configurationSequence(), launch]))).reason, "entry");
  assert.equal((await client.topFrame(CPU)).source, undefined);
});
