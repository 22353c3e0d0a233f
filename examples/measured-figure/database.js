/** Three tables in memory. Each select counts as one query. */
exports.openDatabase = () => {
  const rows = (count, make) => Array.from({ length: count }, (_, id) => ({ id, ...make(id) }));
  const tables = {
    customers: rows(5, (id) => ({ name: `Customer ${id}` })),
    products: rows(7, (id) => ({ name: `Product ${id}` })),
    orders: rows(50, (id) => ({ customer: id % 5, product: id % 7 })),
  };
  return {
    queries: 0,
    select(table, ids) {
      this.queries += 1;
      return tables[table].filter((row) => !ids || ids.includes(row.id));
    },
  };
};
