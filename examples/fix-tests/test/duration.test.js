const assert = require('node:assert/strict');
const test = require('node:test');
const { parseDuration } = require('../duration');

test('reads minutes and seconds', () => assert.equal(parseDuration('2m5s'), 125));
test('reads several digits', () => assert.equal(parseDuration('45s'), 45));
test('reads hours', () => assert.equal(parseDuration('2h'), 7200));
