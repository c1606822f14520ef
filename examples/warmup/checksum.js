// usage: node checksum.js [ITERATIONS]
const fs = require("fs");
const channel = Number(process.env.WHYSLOWER_FD ?? 1);

function timed(work) {
  const start = process.hrtime.bigint();
  const result = work();
  const end = process.hrtime.bigint();
  fs.writeSync(channel, `${end - start} ns @${end}\n`);
  return result;
}

function checksum(bytes) {
  let low = 1, high = 0;
  for (let i = 0; i < bytes.length; i++) {
    low = (low + bytes[i]) % 65521;
    high = (high + low) % 65521;
  }
  return high ^ low;
}

const bytes = Buffer.alloc(50000, "whyslower");
for (let left = Number(process.argv[2] ?? 200); left > 0; left--) timed(() => checksum(bytes));
