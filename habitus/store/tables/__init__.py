"""One module for each table. All our SQL is here."""
