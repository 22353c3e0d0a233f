/** Answers a request with its HTTP status. */
exports.handle = (store, method, path, body) => {
  if (method === 'POST' && path === '/notes') return store.add(body) && 201;
  return 404;
};
