-- A token that can ask for the approval and nothing else.
ALTER TABLE tokens ADD approval_only boolean NOT NULL DEFAULT false;

-- The admins who may be able to sign in as an account. Its signature on what they wrote counts as a self-approval.
ALTER TABLE accounts
    -- Who was shown its latest reset link, and who the last one that was used.
    ADD reset_shown_to uuid REFERENCES accounts,
    ADD used_reset_shown_to uuid REFERENCES accounts,
    -- Who changed its address since its owner last signed in. A mailed link would go wherever they chose.
    ADD address_chosen_by uuid REFERENCES accounts;

-- A mailed link is now made as its mail is sent.
UPDATE outbox SET body = jsonb_set(body::jsonb, '{url}', '""')::text WHERE expires_at IS NOT NULL AND body <> '';
