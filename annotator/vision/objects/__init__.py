"""The networks that find and outline objects. Importing any of these modules imports torch."""
