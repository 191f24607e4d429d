// @ts-check
// Tells VS Code how to start the debug adapter.

const vscode = require("vscode");

/**
 * @param {vscode.ExtensionContext} context
 * @returns {void}
 */
exports.activate = (context) => {
  /** @type {vscode.DebugAdapterDescriptorFactory} */
  const factory = {
    createDebugAdapterDescriptor(session) {
      const runner = vscode.workspace.getConfiguration("supercycle").get("runner", "supercycle-test");
      return new vscode.DebugAdapterExecutable(runner, ["dap"], { cwd: session.workspaceFolder?.uri.fsPath });
    },
  };
  context.subscriptions.push(vscode.debug.registerDebugAdapterDescriptorFactory("supercycle", factory));
};
