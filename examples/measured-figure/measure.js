const { openDatabase } = require('./database');
const { orderLines } = require('./src/orders');

const database = openDatabase();
orderLines(database);
console.log(`queries: ${database.queries}`);
