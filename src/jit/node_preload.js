// V8 writes its jitdump and an isolate log into the working folder, and Node 20 has no option to
// put them elsewhere. This takes both out of it before the program starts, so none is left behind
// however the program ends.
const fs = require("fs");
const path = require("path");

function openFiles() {
  return fs.readdirSync("/proc/self/fd").flatMap((fd) => {
    try {
      return [{ fd: Number(fd), file: fs.readlinkSync(`/proc/self/fd/${fd}`) }];
    } catch {
      return []; // the descriptor that listed the folder
    }
  });
}

// Node lacks dup2(), but open() returns the lowest free descriptor.
function reopen(fd, file) {
  fs.closeSync(fd);
  const lower = [];
  for (let next; (next = fs.openSync(file, "a")) < fd; ) lower.push(next);
  lower.forEach((spare) => fs.closeSync(spare));
}

for (const { fd, file } of openFiles()) {
  const name = path.basename(file);
  const moved = path.join(__dirname, "logs", name);
  if (name === `jit-${process.pid}.dump` && !fs.existsSync(moved)) {
    try {
      fs.copyFileSync(file, moved);
      reopen(fd, moved);
    } finally {
      fs.unlinkSync(file);
    }
  } else if (new RegExp(`^isolate-0x\\w+-${process.pid}-v8\\.log$`).test(name)) {
    fs.rmSync(file, { force: true });
  }
}
