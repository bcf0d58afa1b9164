-- An account for audit that can only read. Run this once as the database's administrator,
-- after choosing a password, and put that password in the [audit] group of ~/.my.cnf.
CREATE USER IF NOT EXISTS 'slurm_audit'@'localhost' IDENTIFIED BY 'choose-a-password';
GRANT SELECT ON `slurm_acct_db`.* TO 'slurm_audit'@'localhost';
