-- Training: a shop's customers, products and orders.
PRAGMA temp_store = MEMORY;
CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT, city TEXT, credit REAL);
CREATE TABLE product(id INTEGER PRIMARY KEY, title TEXT UNIQUE, price INTEGER);
CREATE TABLE sale(id INTEGER PRIMARY KEY, customer INTEGER, product INTEGER, amount INTEGER, note TEXT);
CREATE INDEX sale_customer ON sale(customer);

BEGIN;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4000)
INSERT INTO customer SELECT i, printf('customer %x', i * 2654435761 % 1000003), 'city ' || (i * 7 % 61), i % 500 * 1.25 FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1500)
INSERT INTO product SELECT i, 'item-' || (i * 7919 % 10007), 100 + i * 37 % 9000 FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 36000)
INSERT INTO sale SELECT i, 1 + i * i % 3989, 1 + i * 131 % 1499, 1 + i % 9, substr('deliver to the back door after noon', 1 + i % 13, i % 23) FROM n;
COMMIT;
CREATE INDEX sale_product ON sale(product, amount);
CREATE INDEX customer_name ON customer(name);

SELECT city, count(*), sum(amount * price) FROM sale
JOIN customer ON customer.id = sale.customer JOIN product ON product.id = sale.product
GROUP BY city ORDER BY 3 DESC, 1;
SELECT name, (SELECT max(amount) FROM sale WHERE sale.customer = customer.id) FROM customer ORDER BY name, id;
SELECT count(*), avg(length(note)) FROM sale WHERE note LIKE '%door%' OR amount BETWEEN 3 AND 4;
SELECT DISTINCT upper(note) FROM sale ORDER BY 1;
SELECT title FROM product WHERE id IN (SELECT product FROM sale WHERE amount > 7 AND customer < 900) ORDER BY price, id;

UPDATE sale SET amount = amount + 1, note = note || '!' WHERE id % 4 = 0;
UPDATE customer SET credit = credit * 1.1 WHERE name > 'customer 8';
DELETE FROM sale WHERE product % 5 = 0;
INSERT OR REPLACE INTO product SELECT id, title, price + 1 FROM product WHERE price % 2;
SELECT product, sum(amount), min(note) FROM sale GROUP BY product HAVING count(*) > 10;
