"""The encrypted database: connections, migrations, locks and identifiers."""
