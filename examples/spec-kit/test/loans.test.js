const assert = require('node:assert/strict');
const test = require('node:test');
const { lend } = require('../src/loans');

test('a loan keeps its title and its day', () => {
  assert.deepEqual(lend('Moby-Dick', 3), { title: 'Moby-Dick', day: 3 });
});
