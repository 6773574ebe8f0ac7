-- A month's report sums what is committed by team and by provider. The table is derived, and is filled again.

DELETE FROM spending;
ALTER TABLE spending
    ADD team text NOT NULL DEFAULT '',
    ADD provider text NOT NULL DEFAULT '',
    DROP CONSTRAINT spending_pkey,
    ADD PRIMARY KEY (number, currency, month, provider);
