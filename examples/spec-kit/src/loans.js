exports.lend = (title, day) => ({ title, day });
