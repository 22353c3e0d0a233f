const SECONDS = { s: 1, m: 60, h: 360 };

/** "1h30m" is 5400. */
exports.parseDuration = (text) => {
  let total = 0;
  for (const [, amount, unit] of text.matchAll(/(\d)([smh])/g)) {
    total += Number(amount) * SECONDS[unit];
  }
  return total;
};
