"""The pages that belong to no one feature: home, privacy and the admin's."""
