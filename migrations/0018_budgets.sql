-- Derived from each rental, and filled by the rebuild that follows this migration.

-- What a rental commits, in the form that budgets read.
CREATE TABLE outlays (
    number bigint PRIMARY KEY REFERENCES evaluations (number),
    team_key text COLLATE "C" NOT NULL,
    -- Both are null for a rental that was cancelled.
    first_day date,
    last_day date,
    outlay jsonb NOT NULL,
    rates jsonb NOT NULL,
    is_only_signed boolean NOT NULL
);

-- Each currency of a rental's amount, with the exchange rate that its approval used.
CREATE TABLE kept_rates (
    number bigint NOT NULL REFERENCES evaluations (number),
    currency text COLLATE "C" NOT NULL,
    -- Where the approval had no rate into today's home currency, the rate of this day applies.
    day date NOT NULL,
    home text COLLATE "C",
    rate numeric,
    PRIMARY KEY (number, currency)
);
