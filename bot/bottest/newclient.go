package bottest

import "context"

// NewClient registers an account, and opens a client on it.
func (s *Server) NewClient(ctx context.Context, name string) (*Client, error) {
	account, err := s.Register(ctx, name)
	if err != nil {
		return nil, err
	}
	return Connect(ctx, account)
}
