const assert = require('node:assert/strict');
const test = require('node:test');
const { openDatabase } = require('../database');
const { orderLines } = require('../src/orders');

test('lists each order with its customer and product', () => {
  const lines = orderLines(openDatabase());
  assert.equal(lines.length, 50);
  assert.equal(lines[13], 'Customer 3: Product 6');
});
