"""What all formats work with: the `Format` record, the `Source` that a reader fills in, and the
`ExportJob` that a writer is given.
"""
