exports.orderLines = (database) => {
  const orders = database.select('orders');
  const customer = (id) => database.select('customers', [id])[0];
  const product = (id) => database.select('products', [id])[0];
  return orders.map((order) => `${customer(order.customer).name}: ${product(order.product).name}`);
};
