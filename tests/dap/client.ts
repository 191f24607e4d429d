// Microsoft's test client on the real server, with every message from the server checked against the schema.

import { DebugClient } from "@vscode/debugadapter-testsupport";
import type { DebugProtocol } from "@vscode/debugprotocol";
import Ajv from "ajv-draft-04";
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";

function setting(name: string): string {
  return process.env[name] ?? assert.fail(`${name} is not set: run tests/dap/check`);
}

const within = (least: number, most: number) => ({
  type: "number" as const,
  validate: (value: number): boolean => value >= least && value <= most,
});
const formats = {
  int32: within(-(2 ** 31), 2 ** 31 - 1),
  uint32: within(0, 2 ** 32 - 1),
  int64: within(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER),
  uint64: within(0, Number.MAX_SAFE_INTEGER),
};
const schemas = new Ajv({ strict: false, allErrors: true, formats });
schemas.addSchema(JSON.parse(readFileSync(setting("DAP_SCHEMA"), "utf8")), "dap");

type Message = DebugProtocol.Response | DebugProtocol.Event;

/** The ways in which a message breaks the definition of its own kind. */
export function faults(message: Message): string[] {
  const capital = (name: string): string => name[0].toUpperCase() + name.slice(1);
  const kind =
    "event" in message
      ? `${capital(message.event)}Event`
      : `${message.success ? capital(message.command) : "Error"}Response`;
  const validate = schemas.getSchema(`dap#/definitions/${kind}`);
  if (!validate) {
    return [`the schema has no ${kind}`];
  }
  return validate(message) ? [] : [`${kind}: ${schemas.errorsText(validate.errors)}: ${JSON.stringify(message)}`];
}

export class Client extends DebugClient {
  private readonly server = spawn(setting("SUPERCYCLE_TEST"), ["dap"], { stdio: ["pipe", "pipe", "inherit"] });
  private readonly closed = once(this.server, "close");
  private readonly received: Buffer[] = [];

  constructor() {
    super("", "", "supercycle");
    this.defaultTimeout = 60_000;
    this.server.stdout.on("data", (bytes: Buffer) => this.received.push(bytes));
    this.connect(this.server.stdout, this.server.stdin);
  }

  /** Waits for the stop that a request leads to. */
  async stopAfter(request: Promise<unknown>): Promise<DebugProtocol.StoppedEvent["body"]> {
    return (await Promise.all([this.waitForEvent("stopped"), request]))[0].body;
  }

  async topFrame(threadId: number): Promise<DebugProtocol.StackFrame> {
    return (await this.stackTraceRequest({ threadId })).body.stackFrames[0];
  }

  /** Disconnects, and checks all that the server has sent. Returns how many messages that was. */
  async finish(): Promise<number> {
    await this.disconnectRequest();
    assert.deepEqual(await this.closed, [0, null]);
    const bodies = Buffer.concat(this.received).toString().split(/Content-Length: \d+\r\n\r\n/);
    assert.equal(bodies.shift(), "");
    const messages = bodies.map((body): Message => JSON.parse(body));
    assert.deepEqual(messages.flatMap(faults), []);
    assert.ok(messages.every((message, index) => message.seq === index + 1));
    return messages.length;
  }

  abandon(): void {
    this.server.kill();
  }
}
