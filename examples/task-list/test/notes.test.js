const assert = require('node:assert/strict');
const test = require('node:test');
const { handle } = require('../src/api');
const { createStore } = require('../src/store');
const { render } = require('../src/view');

test('a posted note is shown', () => {
  const store = createStore();
  assert.equal(handle(store, 'POST', '/notes', 'Milk'), 201);
  assert.equal(render(store.all()), '- Milk');
});
